/* What a driver does about offers and trips. Each step follows from the trip's status alone, so a
 * trip is taken up in the same way after an accept, an operator's assignment or a restart. */
#include "api/json.h"
#include "base/clock.h"
#include "fleet/car.h"
#include "fleet/rider.h"

static void driver_on_trip(const struct fetched *reply, void *context);

static bool driver_chance(const struct car *car, double chance)
{
    return g_rand_double(car->fleet->plan.random) < chance;
}

static void driver_call(struct car *car, enum call call, const char *subject)
{
    car->calling = true;
    client_call(&car->driver, call, subject, NULL, driver_on_trip, car);
}

static void driver_plan_step(struct car *car, enum call step, int64_t delay_ms)
{
    car->next_step = step;
    timer_start(car->step_timer, delay_ms);
}

void driver_on_step_due(evutil_socket_t unused, short events, void *context)
{
    struct car *car = context;
    int64_t silent_ms = car->silent_until_ms - clock_steady_ms();
    if (car->calling || silent_ms > 0)
        timer_start(car->step_timer, MAX(silent_ms, 100));
    else
        driver_call(car, car->next_step, json_get_text(car->trip, "id"));
}

static void driver_approach(struct car *car)
{
    struct fleet *fleet = car->fleet;
    const struct fleet_plan *plan = &fleet->plan;
    int64_t drive_ms = car_drive(car, json_get_point(car->trip, "pickup"), plan->approach);
    driver_plan_step(car, CALL_arrive, drive_ms);
    if (driver_chance(car, plan->habits.cancel)) {
        fleet->counts.canceled++;
        driver_plan_step(car, CALL_cancel, drive_ms / 2);
    } else if (driver_chance(car, plan->habits.go_silent)) {
        fleet->counts.silences++;
        car->silent_until_ms = clock_steady_ms() + plan->silence_ms;
    }
}

static void driver_wait(struct car *car)
{
    const struct journey *journey = rider_journey(json_get_text(car->trip, "id"));
    if (journey && journey->stays_away)
        driver_plan_step(car, CALL_no_show, car->fleet->plan.no_show_ms);
    else
        driver_plan_step(car, CALL_start, car->fleet->plan.boarding_ms);
}

static void driver_carry(struct car *car)
{
    const struct fleet_plan *plan = &car->fleet->plan;
    const struct journey *journey = rider_journey(json_get_text(car->trip, "id"));
    struct span span = plan->ride;
    if (journey && journey->ride_ms)
        span = (struct span){ journey->ride_ms, journey->ride_ms };
    driver_plan_step(car, CALL_complete,
                     car_drive(car, json_get_point(car->trip, "dropoff"), span));
}

static const struct duty {
    const char *status;
    void (*begin)(struct car *car);
} duties[] = {
    { "accepted", driver_approach },
    { "arrived", driver_wait },
    { "in_progress", driver_carry },
};

/* NULL if the trip, or whatever else this is, needs nothing of its driver. */
static const struct duty *duty_of(const json_t *trip)
{
    for (size_t i = 0; i < G_N_ELEMENTS(duties); i++)
        if (g_strcmp0(json_get_text(trip, "status"), duties[i].status) == 0)
            return &duties[i];
    return NULL;
}

/* Whether `news` tells nothing that is not known from `trip`. Either may be NULL, for no trip. */
static bool trip_covers(const json_t *trip, const json_t *news)
{
    return g_strcmp0(json_get_text(trip, "id"), json_get_text(news, "id")) == 0 &&
           json_get_integer(trip, "version") >= json_get_integer(news, "version");
}

/* After a refusal the driver lets go. If the trip is still theirs, the next report says so. */
static void driver_on_trip(const struct fetched *reply, void *context)
{
    struct car *car = context;
    const struct duty *duty = reply_is_success(reply) ? duty_of(reply->body) : NULL;
    json_t *trip = duty ? reply->body : NULL;
    car->calling = false;
    if (trip_covers(car->trip, trip))
        return;
    car->fleet->counts.busy += (trip != NULL) - (car->trip != NULL);
    json_decref(car->trip);
    car->trip = json_incref(trip);
    event_del(car->step_timer);
    car_stop(car);
    if (duty)
        duty->begin(car);
}

static void driver_answer(struct car *car, const char *offer_id)
{
    struct fleet *fleet = car->fleet;
    g_free(car->last_offer);
    car->last_offer = g_strdup(offer_id);
    fleet->counts.offers++;
    if (driver_chance(car, fleet->plan.habits.ignore)) {
        fleet->counts.ignored++;
    } else if (driver_chance(car, fleet->plan.habits.decline)) {
        fleet->counts.declined++;
        driver_call(car, CALL_decline, offer_id);
    } else {
        driver_call(car, CALL_accept, offer_id);
    }
}

/* A report's reply may lag behind the truth, so on any difference the driver asks. */
void driver_read_work(struct car *car, const json_t *work)
{
    const json_t *offers = json_object_get(work, "offers");
    for (size_t i = 0; i < json_array_size(offers); i++)
        rider_note_offer(json_array_get(offers, i));
    if (car->calling || clock_steady_ms() < car->silent_until_ms)
        return;

    const char *offer_id = json_get_text(json_array_get(offers, 0), "id");
    if (!trip_covers(car->trip, json_array_get(json_object_get(work, "trips"), 0)))
        driver_call(car, CALL_current, NULL);
    else if (!car->trip && offer_id && g_strcmp0(offer_id, car->last_offer) != 0)
        driver_answer(car, offer_id);
}
