/* Takes each recent pickup for a rider to come, pairs those with the cars that are free or soon
 * will be, and advises a car only if its rider is too far off to be a matter of chance. */
#include "core/demand/spread.h"

#include "base/geohash.h"
#include "core/demand/forecast.h"
#include "core/demand/rough_assignment.h"

/* In windows. A pickup's worth falls to nothing as it ages, and so steeply that when cars are few
 * they cover the latest demand wherever it is, and not the nearest. */
static const double newest_worth = 10, bid_step = 0.08, drive_max = 1.5;

/* In windows too: a car this near is well placed, when there is one idle for every pickup. */
static const double glut_reach = 0.1;

/* From the centre of a goal's cell to its corners. */
static const double cell_reach_m = 110;

/* Against dithering. A drive is this much cheaper as far as it goes the way that was advised; a car
 * under way goes on to within this share of the distance that would have set it off; and its goal
 * stands while the new one is within this share of the way from it. */
static const double loyalty = 0.7, follow_through = 0.6, goal_slack = 0.5;

static double survey_drive_s(const struct survey *survey, struct place from, struct place to)
{
    return survey->travel->time_s(survey->travel, from, to) * survey->travel_factor;
}

/* The share of the way to the point that its advice would take the car anyway. */
static double idler_head_start(const struct idler *idler, struct point point, double distance_m)
{
    if (!idler->advised || distance_m == 0)
        return 0;
    return fmax(0, 1 - point_distance_m(idler->goal, point) / distance_m);
}

static struct assignment_row idler_row(const struct idler *idler, unsigned ticket,
                                       const struct survey *survey, const struct forecast *forecast,
                                       struct arena *arena)
{
    struct neighbour choices[FORECAST_CHOICES_MAX];
    size_t count = forecast_choices(forecast, idler->place.point, ticket, choices);
    struct option *options = ARENA_NEW(arena, struct option, count);
    struct assignment_row row = { options };
    for (size_t i = 0; i < count; i++) {
        const struct pickup *pickup = &forecast->pickups[choices[i].item];
        double drive_s = survey_drive_s(survey, idler->place, pickup->place);
        if (drive_s > drive_max * survey->window_s)
            continue;
        drive_s *=
            1 - loyalty * idler_head_start(idler, pickup->place.point, choices[i].distance_m);
        double worth_s = newest_worth * (survey->window_s - fmax(0, pickup->age_s));
        options[row.count++] = (struct option){ choices[i].item, drive_s - worth_s };
    }
    return row;
}

/* The idlers' rows, and then those of the cars that will be idle within a window. */
static struct assignment_row *survey_pair(const struct survey *survey,
                                          const struct forecast *forecast, struct arena *arena)
{
    const struct idler *idlers = survey->idlers.items;
    const struct arrival *arrivals = survey->arrivals.items;
    struct assignment_row *rows =
        ARENA_NEW(arena, struct assignment_row, survey->idlers.count + survey->arrivals.count);
    size_t count = 0;
    for (size_t i = 0; i < survey->idlers.count; i++)
        rows[count++] = idler_row(&idlers[i], g_str_hash(idlers[i].id), survey, forecast, arena);
    for (size_t i = 0; i < survey->arrivals.count; i++) {
        struct idler coming = { .place = arrivals[i].place };
        unsigned ticket = forecast_ticket(coming.place.point);
        if (arrivals[i].in_s < survey->window_s)
            rows[count++] = idler_row(&coming, ticket, survey, forecast, arena);
    }
    rough_assignment_solve(rows, count, survey->pickups.count, bid_step * survey->window_s);
    return rows;
}

/* A pickup foretells the next only as closely as it lies to its peers. A car that is as near as
 * they are would gain nothing by going, and a stray request has no peers to vouch for it. The more
 * cars are idle, the less likely it is that this one will be wanted. */
static bool pickup_repays(const struct pickup *pickup, const struct idler *idler,
                          const struct survey *survey, const struct forecast *forecast)
{
    const struct pickup *peer = forecast_peer(forecast, pickup);
    if (!peer)
        return false;
    double glut = fmin(1, (double)survey->idlers.count / (double)survey->pickups.count);
    double near_s =
        survey_drive_s(survey, pickup->place, peer->place) + glut * glut_reach * survey->window_s;
    return survey_drive_s(survey, idler->place, pickup->place) >
           (idler->advised ? follow_through : 1) * near_s;
}

static void idler_send(struct idler *idler, struct point point)
{
    struct point here = idler->place.point;
    bool stands = idler->advised &&
                  point_distance_m(idler->goal, point) < goal_slack * point_distance_m(here, point);
    if (!stands)
        idler->goal = geohash_centre(geohash_encode(point, ADVICE_PRECISION));
    idler->advised = point_distance_m(here, idler->goal) > cell_reach_m;
}

void spread_advise(const struct survey *survey)
{
    auto_arena arena = { 0 };
    struct forecast forecast = forecast_of(survey->pickups, &arena);
    const struct assignment_row *rows = survey_pair(survey, &forecast, &arena);
    struct idler *idlers = survey->idlers.items;
    for (size_t i = 0; i < survey->idlers.count; i++) {
        const struct option *taken = rows[i].taken;
        const struct pickup *pickup = taken ? &forecast.pickups[taken->column] : NULL;
        if (pickup && pickup_repays(pickup, &idlers[i], survey, &forecast))
            idler_send(&idlers[i], pickup->place.point);
        else
            idlers[i].advised = false;
    }
}
