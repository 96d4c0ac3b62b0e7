/* Sums waits, promises and drivers' time for each product. */
#include "replay/quality.h"

#include "api/json.h"
#include "replay/history.h"
#include "replay/replay.h"
#include "replay/stints.h"

struct mean {
    int64_t sum_ms;
    size_t count;
};

struct promises {
    size_t due, kept;
    int64_t worst_ms;
};

static struct quality {
    size_t requests, served;
    struct mean wait, to_door, food_age;
    struct promises pickups, dropoffs;
    struct stints held, aboard;
} qualities[PRODUCT_MIX];

static void mean_add(struct mean *mean, int64_t from_ms, int64_t until_ms)
{
    if (!from_ms || !until_ms)
        return;
    mean->sum_ms += until_ms - from_ms;
    mean->count++;
}

/* One that falls due after drives are cut short would be kept too easily. */
static void promise_judge(struct promises *promises, int64_t by_ms, int64_t done_ms)
{
    if (!by_ms || !done_ms || by_ms >= run.closes_at_wall_ms)
        return;
    promises->due++;
    promises->kept += done_ms <= by_ms;
    promises->worst_ms = MAX(promises->worst_ms, done_ms - by_ms);
}

/* Each event that leaves the trip with a driver begins a stint, which the next event ends. */
static void quality_add_stints(struct quality *quality, const json_t *events)
{
    const char *driver_id = NULL;
    for (size_t i = 0; i + 1 < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        int64_t from_ms = member_time_ms(event, "at");
        int64_t until_ms = member_time_ms(json_array_get(events, i + 1), "at");
        bool aboard = event_is(event, "status", "in_progress");
        if (event_is(event, "status", "accepted"))
            driver_id = json_get_text(event, "driver_id");
        else if (!aboard && !event_is(event, "status", "arrived"))
            continue;
        stints_add(&quality->held, driver_id, from_ms, until_ms);
        if (aboard)
            stints_add(&quality->aboard, driver_id, from_ms, until_ms);
    }
}

void quality_note(const struct ending *ending)
{
    struct quality *quality = &qualities[ending->product];
    int64_t asked_ms = history_first_ms(ending->events);
    int64_t arrived_ms = history_last_ms(ending->events, "arrived");
    int64_t completed_ms = history_last_ms(ending->events, "completed");
    quality->requests++;
    quality->served += completed_ms > 0;
    mean_add(&quality->wait, asked_ms, arrived_ms);
    mean_add(&quality->to_door, asked_ms, completed_ms);
    mean_add(&quality->food_age, member_time_ms(ending->trip, "ready_at"), completed_ms);
    promise_judge(&quality->pickups, member_time_ms(ending->trip, "pickup_by"), arrived_ms);
    promise_judge(&quality->dropoffs, member_time_ms(ending->trip, "dropoff_by"), completed_ms);
    quality_add_stints(quality, ending->events);
}

static void count_set(json_t *figures, const char *name, size_t count)
{
    json_object_set_new(figures, name, json_integer((json_int_t)count));
}

/* In units of `unit_s` recorded seconds. A mean of nothing is left out. */
static void mean_set(json_t *figures, const char *name, struct mean mean, double unit_s)
{
    if (mean.count == 0)
        return;
    double recorded_s = (double)mean.sum_ms / (double)mean.count / 1000 * settings.speed;
    json_object_set_new(figures, name, json_real(round(100 * recorded_s / unit_s) / 100));
}

static void promises_set(json_t *figures, const char *stop, const struct promises *promises)
{
    g_autofree char *due = g_strconcat(stop, "_promises", NULL);
    g_autofree char *kept = g_strconcat(stop, "_promises_kept", NULL);
    g_autofree char *worst = g_strconcat(stop, "_most_late_s", NULL);
    count_set(figures, due, promises->due);
    count_set(figures, kept, promises->kept);
    mean_set(figures, worst, (struct mean){ promises->worst_ms, 1 }, 1);
}

static json_t *product_json(enum product product)
{
    struct quality *quality = &qualities[product];
    json_t *figures = json_object();
    count_set(figures, "requests", quality->requests);
    count_set(figures, "served", quality->served);
    if (product == PRODUCT_DELIVERY) {
        struct mean held = { stints_overlap(&quality->held).covered_ms, quality->served };
        mean_set(figures, "courier_minutes_an_order", held, 60);
        mean_set(figures, "mean_minutes_to_the_door", quality->to_door, 60);
        mean_set(figures, "mean_food_age_minutes", quality->food_age, 60);
    } else {
        mean_set(figures, "mean_wait_s", quality->wait, 1);
    }
    if (product == PRODUCT_RIDE)
        return figures;
    count_set(figures, "shared", stints_overlap(&quality->aboard).shared);
    if (product == PRODUCT_POOL)
        promises_set(figures, "pickup", &quality->pickups);
    promises_set(figures, "dropoff", &quality->dropoffs);
    return figures;
}

json_t *quality_json(void)
{
    json_t *all = json_object();
    for (int product = 0; product < PRODUCT_MIX; product++)
        if (qualities[product].requests > 0)
            json_object_set_new(all, products[product], product_json(product));
    return all;
}
