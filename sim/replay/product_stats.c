/* Sums waits, promises and drivers' time and earnings for each product. */
#include "replay/product_stats.h"

#include "api/json.h"
#include "percentile.h"
#include "replay/intervals.h"
#include "replay/run.h"
#include "replay/trip_events.h"

struct mean {
    int64_t sum_ms;
    size_t count;
};

struct promises {
    size_t due, kept;
    int64_t worst_ms;
};

static struct product_stats {
    size_t requests, served;
    struct mean wait, to_door, food_age;
    struct promises pickups, dropoffs;
    struct intervals held, aboard;
    json_t *earned; /* {driver: the sum of their fares} */
} by_product[PRODUCT_MIX];

static void mean_add(struct mean *mean, int64_t from_ms, int64_t until_ms)
{
    if (!from_ms || !until_ms)
        return;
    mean->sum_ms += until_ms - from_ms;
    mean->count++;
}

/* A promise that falls due after drives are cut short is left out, since it would be kept too
 * easily. */
static void promises_add(struct promises *promises, int64_t by_ms, int64_t done_ms)
{
    if (!by_ms || !done_ms || by_ms >= run.closes_at_wall_ms)
        return;
    promises->due++;
    promises->kept += done_ms <= by_ms;
    promises->worst_ms = MAX(promises->worst_ms, done_ms - by_ms);
}

/* Each event that leaves the trip with a driver begins an interval, which the next event ends. */
static void stats_add_intervals(struct product_stats *stats, const json_t *events)
{
    const char *driver_id = NULL;
    for (size_t i = 0; i + 1 < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        int64_t from_ms = json_time_ms(event, "at");
        int64_t until_ms = json_time_ms(json_array_get(events, i + 1), "at");
        bool aboard = event_is(event, "status", "in_progress");
        if (event_is(event, "status", "accepted"))
            driver_id = json_get_text(event, "driver_id");
        else if (!aboard && !event_is(event, "status", "arrived"))
            continue;
        intervals_add(&stats->held, driver_id, from_ms, until_ms);
        if (aboard)
            intervals_add(&stats->aboard, driver_id, from_ms, until_ms);
    }
}

static void stats_add_fare(struct product_stats *stats, const json_t *trip)
{
    const char *driver_id = json_get_text(trip, "driver_id");
    int64_t fare = json_get_integer(json_object_get(trip, "fare"), "amount");
    stats->earned = stats->earned ?: json_object();
    json_object_set_new(stats->earned, driver_id,
                        json_integer(json_get_integer(stats->earned, driver_id) + fare));
}

void product_stats_add(const struct trip_result *result)
{
    struct product_stats *stats = &by_product[result->product];
    int64_t asked_ms = events_first_ms(result->events);
    int64_t arrived_ms = events_last_ms(result->events, "arrived");
    int64_t completed_ms = events_last_ms(result->events, "completed");
    stats->requests++;
    stats->served += completed_ms > 0;
    mean_add(&stats->wait, asked_ms, arrived_ms);
    mean_add(&stats->to_door, asked_ms, completed_ms);
    mean_add(&stats->food_age, json_time_ms(result->trip, "ready_at"), completed_ms);
    promises_add(&stats->pickups, json_time_ms(result->trip, "pickup_by"), arrived_ms);
    promises_add(&stats->dropoffs, json_time_ms(result->trip, "dropoff_by"), completed_ms);
    stats_add_intervals(stats, result->events);
    if (completed_ms && result->trip)
        stats_add_fare(stats, result->trip);
}

static void count_set(json_t *figures, const char *name, size_t count)
{
    json_object_set_new(figures, name, json_integer((json_int_t)count));
}

/* Sets the mean in units of `unit_s` recorded seconds. A mean of no samples is left out. */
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

/* Every car counts, even one that earned nothing, as on duty from the first booking to the last. */
static void earnings_set(json_t *figures, json_t *earned)
{
    const struct trip_file *file = run.file;
    int64_t span_s =
        trip_file_at(file, file->trips->len - 1)->pickup_s - trip_file_at(file, 0)->pickup_s;
    size_t count = MAX(run.cars, json_object_size(earned)), filled = 0;
    g_autofree double *hourly = g_new0(double, count);
    const char *driver_id = NULL;
    json_t *sum = NULL;
    json_object_foreach (earned, driver_id, sum)
        hourly[filled++] = json_number_value(sum) * 3600 / (double)MAX(1, span_s);
    count_set(figures, "earned_an_hour_p10", (size_t)percentile_of(hourly, count, 10));
    count_set(figures, "earned_an_hour_p50", (size_t)percentile_of(hourly, count, 50));
    count_set(figures, "earned_an_hour_p90", (size_t)percentile_of(hourly, count, 90));
}

static json_t *product_json(enum product product)
{
    struct product_stats *stats = &by_product[product];
    json_t *figures = json_object();
    count_set(figures, "requests", stats->requests);
    count_set(figures, "served", stats->served);
    if (product == PRODUCT_DELIVERY) {
        struct mean held = { intervals_overlap(&stats->held).covered_ms, stats->served };
        mean_set(figures, "courier_minutes_an_order", held, 60);
        mean_set(figures, "mean_minutes_to_the_door", stats->to_door, 60);
        mean_set(figures, "mean_food_age_minutes", stats->food_age, 60);
    } else {
        mean_set(figures, "mean_wait_s", stats->wait, 1);
    }
    earnings_set(figures, stats->earned);
    if (product == PRODUCT_RIDE)
        return figures;
    count_set(figures, "shared", intervals_overlap(&stats->aboard).shared);
    if (product == PRODUCT_POOL)
        promises_set(figures, "pickup", &stats->pickups);
    promises_set(figures, "dropoff", &stats->dropoffs);
    return figures;
}

json_t *product_stats_json(void)
{
    json_t *all = json_object();
    for (int product = 0; product < PRODUCT_MIX; product++)
        if (by_product[product].requests > 0)
            json_object_set_new(all, products[product], product_json(product));
    return all;
}
