/* A silence at either end of a trail is filled with the way to the booked place, but never with
 * more than a car could have driven in that time. */
#include "core/coverage.h"

#include "core/meter.h"

/* A silence is three of the phone's usual intervals, within these bounds. Many phones say nothing
 * while they stand, so for a car that was last seen standing it is the longest. */
static const double silence_least_s = 10, silence_most_s = 120;
/* A booked place is a pin on a map, and a car this near has reached it. */
static const double reached_m = 150;
/* Light traffic makes a ride this many times quicker than its quote, and a jam as much slower. */
static const double traffic_factor = 3;
static const double unseen_speed_max_mps = 33, standing_mps = 1, tunnel_s = 180, unloading_s = 300;

/* How the ride goes where nobody sees it. */
struct pace {
    double detour; /* by street, over the straight line */
    double quoted_mps, most_mps;
};

static const struct fix *fix_at(const GArray *fixes, size_t index)
{
    return &g_array_index(fixes, struct fix, index);
}

static double seconds_between(int64_t from_ms, int64_t to_ms)
{
    return fmax(0, (double)(to_ms - from_ms) / 1000);
}

/* A quote that goes round a bay says little of other ways, so its detour counts only so far. */
static struct pace pace_of(const struct booked_ride *ride)
{
    double straight_m = fmax(1, point_distance_m(ride->pickup, ride->dropoff));
    double quoted_mps = fmax(1, (double)ride->distance_m / fmax(1, (double)ride->duration_s));
    return (struct pace){ CLAMP((double)ride->distance_m / straight_m, 1, 1.6), quoted_mps,
                          CLAMP(traffic_factor * quoted_mps, 15, unseen_speed_max_mps) };
}

static int seconds_compare(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static double trail_silence_s(const GArray *fixes)
{
    size_t count = fixes->len - 1;
    g_autofree double *intervals_s = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        intervals_s[i] = seconds_between(fix_at(fixes, i)->at_ms, fix_at(fixes, i + 1)->at_ms);
    qsort(intervals_s, count, sizeof *intervals_s, seconds_compare);
    return CLAMP(3 * intervals_s[(count - 1) / 2], silence_least_s, silence_most_s);
}

static bool trail_ends_standing(const GArray *fixes)
{
    const struct fix *last = fix_at(fixes, fixes->len - 1), *before = last - 1;
    return point_distance_m(before->point, last->point) <
           standing_mps * seconds_between(before->at_ms, last->at_ms);
}

/* Returns the share of the way that was driven. */
static double measure_fill(struct measure *measure, const struct pace *pace, double way_m,
                           double silent_s)
{
    double driven_m = fmin(way_m, pace->most_mps * silent_s);
    measure->filled_m += driven_m;
    measure->is_partial = true;
    return way_m > 0 ? driven_m / way_m : 1;
}

/* Time stops too, some while after the car must have arrived: a trip that is left open is not a
 * longer ride. */
static void measure_fill_end(struct measure *measure, const struct pace *pace, double way_m,
                             double silent_s)
{
    if (measure->short_m > reached_m)
        measure->short_m *= 1 - measure_fill(measure, pace, way_m, silent_s);
    double longest_s = traffic_factor * way_m / pace->quoted_mps + unloading_s;
    measure->duration_s -= fmax(0, silent_s - longest_s);
}

/* The trail joins the two sides of a silence with a straight line. That suits a tunnel, but no way
 * through streets is straight for long. */
static void measure_fill_middle(struct measure *measure, const struct pace *pace,
                                const GArray *fixes)
{
    for (const struct fix *fix = fix_at(fixes, 1); fix < fix_at(fixes, 0) + fixes->len; fix++) {
        double silent_s = seconds_between(fix[-1].at_ms, fix->at_ms);
        if (silent_s <= tunnel_s)
            continue;
        double straight_m = point_distance_m(fix[-1].point, fix->point);
        if (straight_m > reached_m)
            measure_fill(measure, pace, straight_m * (pace->detour - 1),
                         fmax(0, silent_s - straight_m / pace->most_mps));
    }
}

static void measure_fill_trail(struct measure *measure, const struct booked_ride *ride,
                               const struct pace *pace, const GArray *fixes)
{
    const struct fix *first = fix_at(fixes, 0), *last = fix_at(fixes, fixes->len - 1);
    double silence_s = fixes->len > 1 ? trail_silence_s(fixes) : silence_least_s;
    double before_s = seconds_between(ride->span.from_ms, first->at_ms);
    double before_m = point_distance_m(ride->pickup, first->point);
    if (before_s > silence_s && before_m > reached_m)
        measure_fill(measure, pace, before_m * pace->detour, before_s);

    measure_fill_middle(measure, pace, fixes);

    double after_s = seconds_between(last->at_ms, ride->span.to_ms);
    measure->last_seen = last->point;
    measure->short_m = point_distance_m(last->point, ride->dropoff);
    if (after_s > (fixes->len > 1 && trail_ends_standing(fixes) ? silence_most_s : silence_s))
        measure_fill_end(measure, pace, measure->short_m * pace->detour, after_s);
}

struct measure ride_measure(const struct booked_ride *ride, GArray *fixes)
{
    meter_drop_unbelievable(fixes);
    struct pace pace = pace_of(ride);
    double span_s = seconds_between(ride->span.from_ms, ride->span.to_ms);
    struct measure measure = { .duration_s = span_s,
                               .short_m = point_distance_m(ride->pickup, ride->dropoff),
                               .last_seen = ride->pickup,
                               .has_trail = fixes->len > 1 };
    if (fixes->len > 0)
        measure_fill_trail(&measure, ride, &pace, fixes);
    else
        measure_fill_end(&measure, &pace, (double)ride->distance_m, span_s);
    meter_merge_stays(fixes);
    measure.seen_m = fmin(meter_distance_m(fixes), car_speed_max_mps * span_s);
    measure.filled_m = fmin(measure.filled_m, car_speed_max_mps * span_s - measure.seen_m);
    return measure;
}
