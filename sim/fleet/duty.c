/* What a driver does for the first stop in the list. That follows from its trip's status alone, so
 * a stop is taken up in the same way after an accept, an insertion, an assignment or a restart. */
#include "api/json.h"
#include "base/clock.h"
#include "fleet/car.h"
#include "fleet/rider.h"

/* Stands in for a rider who is not a simulated one. */
static const struct journey stranger;

static const json_t *work_first_stop(const json_t *work)
{
    return json_array_get(json_object_get(work, "stops"), 0);
}

const json_t *work_first_trip(const json_t *work)
{
    const char *trip_id = json_get_text(work_first_stop(work), "trip_id");
    const json_t *trips = json_object_get(work, "trips");
    for (size_t i = 0; i < json_array_size(trips); i++)
        if (g_strcmp0(json_get_text(json_array_get(trips, i), "id"), trip_id) == 0)
            return json_array_get(trips, i);
    return NULL;
}

static int64_t duty_drive(struct car *car, struct span span)
{
    const json_t *stop = work_first_stop(car->work);
    struct point point = { json_get_number(stop, "lat"), json_get_number(stop, "lon") };
    return car_drive(car, point, span);
}

static int64_t duty_approach(struct car *car, const struct journey *journey)
{
    struct fleet *fleet = car->fleet;
    const struct fleet_plan *plan = &fleet->plan;
    int64_t drive_ms = duty_drive(car, plan->approach);
    if (driver_chance(car, plan->habits.cancel)) {
        fleet->counts.canceled++;
        car->next_step = CALL_cancel;
        return drive_ms / 2;
    }
    if (driver_chance(car, plan->habits.go_silent)) {
        fleet->counts.silences++;
        car->silent_until_ms = clock_steady_ms() + plan->silence_ms;
    }
    car->next_step = CALL_arrive;
    return drive_ms;
}

/* The car may have left for a stop that was put before this one. */
static int64_t duty_wait(struct car *car, const struct journey *journey)
{
    const struct fleet_plan *plan = &car->fleet->plan;
    int64_t back_ms = duty_drive(car, (struct span){ 0, plan->approach.most_ms });
    car->next_step = journey->stays_away ? CALL_no_show : CALL_start;
    if (journey->stays_away)
        return back_ms + plan->no_show_ms;
    return MAX(back_ms + plan->boarding_ms, journey->order.ready_at_ms - clock_wall_ms());
}

static int64_t duty_carry(struct car *car, const struct journey *journey)
{
    struct span fixed = { journey->ride_ms, journey->ride_ms };
    car->next_step = CALL_complete;
    return duty_drive(car, journey->ride_ms ? fixed : car->fleet->plan.ride);
}

int64_t duty_begin(struct car *car)
{
    const json_t *trip = work_first_trip(car->work);
    const struct journey *journey = rider_journey(json_get_text(trip, "id")) ?: &stranger;
    if (g_strcmp0(json_get_text(trip, "status"), "accepted") == 0)
        return duty_approach(car, journey);
    if (g_strcmp0(json_get_text(trip, "status"), "arrived") == 0)
        return duty_wait(car, journey);
    return duty_carry(car, journey);
}
