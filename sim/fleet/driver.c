/* Makes a driver's calls, one at a time. The driver answers an offer or takes a step of a trip, and
 * then reads the work again: the stops and trips that the service now lists. */
#include "fleet/driver.h"

#include "api/json.h"
#include "base/clock.h"
#include "fleet/rider.h"

static bool driver_chance(const struct car *car, double chance)
{
    return g_rand_double(car->fleet->config.random) < chance;
}

/* The plan that is assumed for a rider who is not a simulated one. */
static const struct booking_plan real_rider_plan;

static const json_t *work_first_stop(const json_t *work)
{
    return json_array_get(json_object_get(work, "stops"), 0);
}

/* Returns the trip of the first stop, as {id, status, version}, or NULL if there is no stop. */
static const json_t *work_first_trip(const json_t *work)
{
    const char *trip_id = json_get_text(work_first_stop(work), "trip_id");
    const json_t *trips = json_object_get(work, "trips");
    for (size_t i = 0; i < json_array_size(trips); i++)
        if (g_strcmp0(json_get_text(json_array_get(trips, i), "id"), trip_id) == 0)
            return json_array_get(trips, i);
    return NULL;
}

static int64_t driver_approach(struct car *car, GArray *path, const struct booking_plan *plan)
{
    struct fleet *fleet = car->fleet;
    const struct fleet_config *config = &fleet->config;
    int64_t drive_ms = car_drive(car, path, config->approach);
    if (driver_chance(car, config->failure_rates.cancel)) {
        fleet->counts.canceled++;
        car->next_step = CALL_cancel;
        return drive_ms / 2;
    }
    if (driver_chance(car, config->failure_rates.go_silent)) {
        fleet->counts.silences++;
        car->silent_until_ms = clock_steady_ms() + config->silence_ms;
    }
    car->next_step = CALL_arrive;
    return drive_ms;
}

/* The car drives back to the pickup first, since it may have left for a stop that was inserted
 * before this one. */
static int64_t driver_wait_at_pickup(struct car *car, GArray *path, const struct booking_plan *plan)
{
    const struct fleet_config *config = &car->fleet->config;
    int64_t back_ms = car_drive(car, path, (struct duration_range){ 0, config->approach.most_ms });
    car->next_step = plan->stays_away ? CALL_no_show : CALL_start;
    if (plan->stays_away)
        return back_ms + config->no_show_ms;
    return MAX(back_ms + config->boarding_ms, plan->order.ready_at_ms - clock_wall_ms());
}

static int64_t driver_carry(struct car *car, GArray *path, const struct booking_plan *plan)
{
    struct duration_range fixed = { plan->ride_ms, plan->ride_ms };
    car->next_step = CALL_complete;
    return car_drive(car, path, plan->ride_ms ? fixed : car->fleet->config.ride);
}

/* Sets off for the first stop, chooses the next step, and returns how soon that is due. This
 * follows from the trip's status alone, so it works alike after an accept, an insertion, an
 * operator's assignment or a restart. */
static int64_t driver_choose_step(struct car *car, GArray *path)
{
    const json_t *trip = work_first_trip(car->work);
    const struct booking_plan *plan = rider_plan(json_get_text(trip, "id")) ?: &real_rider_plan;
    if (g_strcmp0(json_get_text(trip, "status"), "accepted") == 0)
        return driver_approach(car, path, plan);
    if (g_strcmp0(json_get_text(trip, "status"), "arrived") == 0)
        return driver_wait_at_pickup(car, path, plan);
    return driver_carry(car, path, plan);
}

static void driver_call(struct car *car, enum call call, const char *subject, json_t *body,
                        client_callback *done)
{
    car->calling = true;
    client_call(&car->driver, call, subject, body, done, car);
}

static bool members_equal(const json_t *one, const json_t *other, const char *key)
{
    return g_strcmp0(json_get_text(one, key), json_get_text(other, key)) == 0;
}

/* A step that was refused is not tried again at once. */
static void driver_on_path(struct car *car, GArray *path)
{
    int64_t due_ms = driver_choose_step(car, path);
    timer_start(car->step_timer, MAX(due_ms, car->refused ? car->fleet->config.report_ms : 0));
    car->refused = false;
}

/* Drops the current drive and starts on the first stop. */
static void driver_replan(struct car *car)
{
    car->advised = false;
    event_del(car->step_timer);
    if (car->work) {
        const json_t *stop = work_first_stop(car->work);
        struct point point = { json_get_number(stop, "lat"), json_get_number(stop, "lon") };
        car_find_path(car, point, driver_on_path);
    } else {
        car_stop(car);
        car->refused = false;
    }
}

/* A car keeps going if its first stop is the same. Work that cannot be read counts as none: if
 * there is some, the pushed work says so at the next report. */
static void driver_on_work(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    const json_t *was = work_first_trip(car->work), *is = work_first_trip(reply->body);
    bool goes_on =
        !car->stepped && members_equal(was, is, "id") && members_equal(was, is, "status");
    car->fleet->counts.busy += (is != NULL) - (was != NULL);
    json_decref(car->work);
    car->work = is ? json_incref(reply->body) : NULL;
    if (!goes_on)
        driver_replan(car);
    else if (car->work && !car->search && !evtimer_pending(car->step_timer, NULL))
        timer_start(car->step_timer, 0); /* it fell due during the calls */
    car->calling = car->stepped = false;
    if (car->has_news)
        driver_consider_pushed(car);
}

static void driver_read_work(struct car *car)
{
    driver_call(car, CALL_work, NULL, NULL, driver_on_work);
}

static void driver_on_stepped(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    car->stepped = true;
    car->refused = !reply_is_success(reply);
    driver_read_work(car);
}

static void driver_on_located(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    const char *trip_id = json_get_text(work_first_trip(car->work), "id");
    const char *code = car->next_step == CALL_complete ? rider_code(trip_id) : NULL;
    driver_call(car, car->next_step, trip_id, json_pack("{s:s*}", "code", code), driver_on_stepped);
}

/* Reports the position before each step. The service checks steps against it, and in compressed
 * time a car outruns its regular reports. */
static void driver_step(struct car *car)
{
    car->calling = true;
    phone_report(car->phone, car_fix(car));
    phone_sync(car->phone, driver_on_located, car);
}

void driver_on_step_due(evutil_socket_t unused, short events, void *context)
{
    struct car *car = context;
    int64_t silent_ms = car->silent_until_ms - clock_steady_ms();
    if (silent_ms > 0)
        timer_start(car->step_timer, silent_ms);
    else if (!car->calling)
        driver_step(car);
}

static void driver_on_answered(const struct fetch_result *reply, void *car)
{
    driver_read_work(car);
}

/* A simulated courier cannot finish a real customer's order, because only a simulated customer
 * tells it the hand-over code. */
static bool offer_is_real_delivery(const json_t *offer)
{
    return g_strcmp0(json_get_text(offer, "product"), products[PRODUCT_DELIVERY]) == 0 &&
           !rider_code(json_get_text(offer, "trip_id"));
}

static void driver_answer(struct car *car, const json_t *offer)
{
    struct fleet *fleet = car->fleet;
    g_free(car->last_offer);
    car->last_offer = g_strdup(json_get_text(offer, "id"));
    fleet->counts.offers++;
    if (driver_chance(car, fleet->config.failure_rates.ignore)) {
        fleet->counts.ignored++;
        return;
    }
    bool declines =
        offer_is_real_delivery(offer) || driver_chance(car, fleet->config.failure_rates.decline);
    fleet->counts.declined += declines;
    driver_call(car, declines ? CALL_decline : CALL_accept, car->last_offer, NULL,
                driver_on_answered);
}

static bool stops_equal(const json_t *one, const json_t *other)
{
    bool equal = json_array_size(one) == json_array_size(other);
    for (size_t i = 0; equal && i < json_array_size(one); i++)
        equal = members_equal(json_array_get(one, i), json_array_get(other, i), "trip_id") &&
                members_equal(json_array_get(one, i), json_array_get(other, i), "kind");
    return equal;
}

/* Pushed stops may lag behind the truth, so on any difference the driver reads the work itself. */
void driver_consider_pushed(struct car *car)
{
    if (!car->pushed || clock_steady_ms() < car->silent_until_ms)
        return;
    const json_t *offers = json_object_get(car->pushed, "offers");
    for (size_t i = 0; i < json_array_size(offers); i++)
        rider_note_offer(json_array_get(offers, i));
    if (car->calling)
        return;

    car->has_news = false;
    const json_t *offer = json_array_get(offers, 0);
    if (!stops_equal(json_object_get(car->work, "stops"), json_object_get(car->pushed, "stops")))
        driver_read_work(car);
    else if (offer && g_strcmp0(json_get_text(offer, "id"), car->last_offer) != 0)
        driver_answer(car, offer);
}
