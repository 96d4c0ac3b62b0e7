/* Treats each recent pickup as a rider to come, and pairs those riders with the cars that are free
 * or soon will be. A car is advised to move only if its rider is further off than chance would
 * explain. */
#include "core/demand/rebalance.h"

#include "base/geohash.h"
#include "core/demand/auction_assignment.h"
#include "core/demand/forecast.h"

/* These three are multiples of the demand window. A pickup's worth falls from newest_worth to
 * nothing as it ages. The fall is so steep that scarce cars go to the latest demand, wherever it
 * is, and not to the nearest. bid_step is the auction's precision, and drive_max the longest drive
 * to advise. */
static const double newest_worth = 10, bid_step = 0.08, drive_max = 1.5;

/* When there is an idle car for every pickup, a car within this share of a window's drive counts as
 * well placed already. */
static const double oversupply_reach = 0.1;

/* The distance from the centre of an advice cell to its corners. A car that near has arrived. */
static const double cell_reach_m = 110;

/* These three keep advice from changing at every pass. The part of a drive that follows the current
 * advice is cheaper by same_way_discount. A car under way carries on until it is within
 * follow_through times the distance that would have set it off. Its goal is kept while the new goal
 * is nearer to the old one than goal_slack times the drive. */
static const double same_way_discount = 0.7, follow_through = 0.6, goal_slack = 0.5;

/* A car that has not moved since it was advised is not going that way. Its rider is left to another
 * car if one can be found, and it may be told of somewhere else. */
static const double declined_way_surcharge = 1;

static double snapshot_drive_s(const struct demand_snapshot *snapshot, struct place from,
                               struct place to)
{
    return snapshot->travel->time_s(snapshot->travel, from, to) * snapshot->travel_factor;
}

static bool car_is_under_way(const struct idle_car *car)
{
    return car->advised && advice_is_followed(car->advised_from, car->place.point);
}

/* Returns the share of the way to the point that the car's current advice would cover anyway. */
static double car_head_start(const struct idle_car *car, struct point point, double distance_m)
{
    if (!car->advised || distance_m == 0)
        return 0;
    return fmax(0, 1 - point_distance_m(car->goal, point) / distance_m);
}

static struct assignment_row car_row(const struct idle_car *car, unsigned sample_key,
                                     const struct demand_snapshot *snapshot,
                                     const struct forecast *forecast, struct arena *arena)
{
    struct neighbour choices[FORECAST_CHOICES_MAX];
    size_t count = forecast_choices(forecast, car->place.point, sample_key, choices);
    struct option *options = ARENA_NEW(arena, struct option, count);
    struct assignment_row row = { options };
    for (size_t i = 0; i < count; i++) {
        const struct pickup *pickup = &forecast->pickups[choices[i].item];
        double drive_s = snapshot_drive_s(snapshot, car->place, pickup->place);
        if (drive_s > drive_max * snapshot->window_s)
            continue;
        drive_s *= 1 + (car_is_under_way(car) ? -same_way_discount : declined_way_surcharge) *
                           car_head_start(car, pickup->place.point, choices[i].distance_m);
        double worth_s = newest_worth * (snapshot->window_s - fmax(0, pickup->age_s));
        options[row.count++] = (struct option){ choices[i].item, drive_s - worth_s };
    }
    return row;
}

/* Pairs cars with pickups. Returns a row for each idle car, in order, and then one for each car
 * that will be free within a window. */
static struct assignment_row *snapshot_pair_cars(const struct demand_snapshot *snapshot,
                                                 const struct forecast *forecast,
                                                 struct arena *arena)
{
    const struct idle_car *idle_cars = snapshot->idle_cars.items;
    const struct arrival *arrivals = snapshot->arrivals.items;
    struct assignment_row *rows = ARENA_NEW(arena, struct assignment_row,
                                            snapshot->idle_cars.count + snapshot->arrivals.count);
    size_t count = 0;
    for (size_t i = 0; i < snapshot->idle_cars.count; i++)
        rows[count++] =
            car_row(&idle_cars[i], g_str_hash(idle_cars[i].id), snapshot, forecast, arena);
    for (size_t i = 0; i < snapshot->arrivals.count; i++) {
        struct idle_car coming = { .place = arrivals[i].place };
        unsigned sample_key = forecast_sample_key(coming.place.point);
        if (arrivals[i].in_s < snapshot->window_s)
            rows[count++] = car_row(&coming, sample_key, snapshot, forecast, arena);
    }
    auction_assignment_solve(rows, count, snapshot->pickups.count, bid_step * snapshot->window_s);
    return rows;
}

/* A pickup predicts the next one only as closely as it lies to the pickups around it. A car that is
 * already that close gains nothing by moving, and a lone request predicts nothing. Recent and usual
 * pickups foretell the same riders twice over, so with both each is worth less driving. The more
 * cars are idle, the less likely it is that this one will be needed, so the further off it may
 * stay. */
static bool pickup_is_worth_driving_to(const struct pickup *pickup, const struct idle_car *car,
                                       const struct demand_snapshot *snapshot,
                                       const struct forecast *forecast)
{
    const struct pickup *peer = forecast_peer(forecast, pickup);
    if (!peer)
        return false;
    double idle_ratio =
        fmin(1, (double)snapshot->idle_cars.count / (double)snapshot->pickups.count);
    size_t all = snapshot->pickups.count, usual = snapshot->usual.count;
    double times_foretold = (double)all / (double)MAX(usual, all - usual);
    double near_s = times_foretold * snapshot_drive_s(snapshot, pickup->place, peer->place) +
                    idle_ratio * oversupply_reach * snapshot->window_s;
    return snapshot_drive_s(snapshot, car->place, pickup->place) >
           (car_is_under_way(car) ? follow_through : 1) * near_s;
}

static void car_send(struct idle_car *car, struct point point)
{
    struct point here = car->place.point;
    bool stands = car_is_under_way(car) &&
                  point_distance_m(car->goal, point) < goal_slack * point_distance_m(here, point);
    if (!stands)
        car->goal = geohash_centre(geohash_encode(point, ADVICE_PRECISION));
    car->advised = point_distance_m(here, car->goal) > cell_reach_m;
}

/* Returns the snapshot with the usual pickups among the recent ones. Each gets an age from a hash
 * of its position, so that it keeps its worth from one pass to the next. */
static struct demand_snapshot snapshot_with_usual(struct demand_snapshot snapshot,
                                                  struct arena *arena)
{
    const struct pickup *recent = snapshot.pickups.items, *usual = snapshot.usual.items;
    size_t count = snapshot.pickups.count;
    struct pickup *all = ARENA_NEW(arena, struct pickup, count + snapshot.usual.count);
    for (size_t i = 0; i < count; i++)
        all[i] = recent[i];
    for (size_t i = 0; i < snapshot.usual.count; i++) {
        double share = forecast_sample_key(usual[i].place.point) / 7 % 1000 / 1000.0;
        all[count++] = (struct pickup){ usual[i].place, share * snapshot.window_s };
    }
    snapshot.pickups = (struct list){ all, count };
    return snapshot;
}

void rebalance_advise(const struct demand_snapshot *snapshot)
{
    auto_arena arena = { 0 };
    struct demand_snapshot with_usual = snapshot_with_usual(*snapshot, &arena);
    snapshot = &with_usual;
    struct forecast forecast = forecast_build(snapshot->pickups, &arena);
    const struct assignment_row *rows = snapshot_pair_cars(snapshot, &forecast, &arena);
    struct idle_car *idle_cars = snapshot->idle_cars.items;
    for (size_t i = 0; i < snapshot->idle_cars.count; i++) {
        const struct option *taken = rows[i].taken;
        const struct pickup *pickup = taken ? &forecast.pickups[taken->column] : NULL;
        if (pickup && pickup_is_worth_driving_to(pickup, &idle_cars[i], snapshot, &forecast))
            car_send(&idle_cars[i], pickup->place.point);
        else
            idle_cars[i].advised = false;
    }
}
