/* Fills the gaps in a trail, along streets where there is a map. A silence at either end is filled
 * with the distance to the booked pickup or drop-off, but never with more than a car could have
 * driven in that time. */
#include "core/trails/measure.h"

#include "core/trails/meter.h"

/* A gap counts as a silence if it is three times the phone's usual interval, kept within these
 * bounds. */
static const double silence_least_s = 10, silence_most_s = 120;
/* A booked place is a pin on a map, and a car this near has reached it. */
static const double reached_m = 150;
/* Light traffic makes a ride this many times quicker than its quote, and a jam as much slower. */
static const double traffic_factor = 3;
static const double unseen_speed_least_mps = 22, unseen_speed_max_mps = 33;
static const double tunnel_s = 180, unloading_s = 300;

/* A silence this long is a gap to fill along streets, however seldom the phone reports. */
static const double gap_s = 45;
/* A route that is less than this longer than the straight line is the same way, seen by GPS. */
static const double same_way_m = 25;
/* A route does not explain a gap if it takes this many times as long as the silence lasted. */
static const double haste_most = 2.5;

/* Fewer dropped fixes than this are taken for noise, and not for a second phone. */
enum { PATH_FIXES_MIN = 10 };

/* What is assumed of the ride where there are no fixes. */
struct pace {
    double detour; /* the distance by street, divided by the straight line */
    double quoted_mps, most_mps;
};

static double seconds_between(int64_t from_ms, int64_t to_ms)
{
    return fmax(0, (double)(to_ms - from_ms) / 1000);
}

/* The quote's detour is capped, since a route that goes round a bay says little about other
 * routes. */
static struct pace pace_of(const struct booked_ride *ride)
{
    double straight_m = fmax(1, point_distance_m(ride->pickup, ride->dropoff));
    double quoted_mps = fmax(1, (double)ride->distance_m / fmax(1, (double)ride->duration_s));
    return (struct pace){ CLAMP((double)ride->distance_m / straight_m, 1, 1.6), quoted_mps,
                          CLAMP(traffic_factor * quoted_mps, unseen_speed_least_mps,
                                unseen_speed_max_mps) };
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

/* Takes out the fixes from after the ride. Returns the earliest accurate one of them, whose time is
 * 0 if there is none. */
static struct fix fixes_cut(const struct booked_ride *ride, GArray *fixes)
{
    struct fix next = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < fixes->len; i++) {
        struct fix fix = *fix_at(fixes, i);
        if (fix.at_ms <= ride->span.to_ms)
            *fix_at(fixes, kept++) = fix;
        else if (fix.accuracy_m <= METER_ACCURACY_MAX_M && (!next.at_ms || fix.at_ms < next.at_ms))
            next = fix;
    }
    g_array_set_size(fixes, kept);
    return next;
}

/* Whether the car turned up, soon after the ride, too far from the drop-off to have been there. */
static bool fix_contradicts_dropoff(const struct booked_ride *ride, const struct fix *next)
{
    double since_s = seconds_between(ride->span.to_ms, next->at_ms);
    return next->at_ms && since_s <= silence_most_s &&
           point_distance_m(next->point, ride->dropoff) >
               reached_m + pace_of(ride).most_mps * since_s;
}

/* Returns where a ride that fell silent is taken to have ended. That is the drop-off, unless a fix
 * too inaccurate for the meter shows the car clearly elsewhere just before the end. `fixes` are all
 * of the ride's, unfiltered. */
static struct point ride_end(const struct booked_ride *ride, const GArray *fixes)
{
    const struct fix *last = NULL;
    for (size_t i = 0; i < fixes->len; i++)
        last = last && last->at_ms >= fix_at(fixes, i)->at_ms ? last : fix_at(fixes, i);
    bool is_telling =
        last && last->accuracy_m > METER_ACCURACY_MAX_M &&
        last->accuracy_m <= 10 * METER_ACCURACY_MAX_M &&
        seconds_between(last->at_ms, ride->span.to_ms) <= silence_least_s &&
        point_distance_m(last->point, ride->dropoff) > reached_m + 2 * last->accuracy_m;
    return is_telling ? last->point : ride->dropoff;
}

static struct trail_gap *gaps_find(GArray *gaps, struct point from, struct point to)
{
    for (size_t i = 0; i < gaps->len; i++) {
        struct trail_gap *gap = &g_array_index(gaps, struct trail_gap, i);
        if (point_distance_m(gap->from, from) + point_distance_m(gap->to, to) < 0.1)
            return gap;
    }
    if (gaps->len < TRAIL_GAPS_MAX)
        g_array_append_vals(gaps, &(struct trail_gap){ from, to }, 1);
    return NULL;
}

/* Returns the distance along streets across a silence, or 0 if no route is known that the car could
 * have driven in that time. The map may lack the way that it took, and the rider must not pay for
 * that. */
static double gaps_street_m(GArray *gaps, const struct pace *pace, struct point from,
                            struct point to, double silent_s)
{
    double straight_m = point_distance_m(from, to);
    struct trail_gap *gap = straight_m > reached_m ? gaps_find(gaps, from, to) : NULL;
    if (!gap || gap->distance_m == 0 || gap->distance_m > pace->most_mps * silent_s ||
        gap->duration_s > haste_most * silent_s)
        return 0;
    gap->is_used = true;
    return fmax(gap->distance_m, straight_m);
}

/* The same, but without such a route it is the straight line with the quote's detour. */
static double gaps_path_m(GArray *gaps, const struct pace *pace, struct point from, struct point to,
                          double silent_s)
{
    double street_m = gaps_street_m(gaps, pace, from, to, silent_s);
    return street_m > 0 ? street_m : point_distance_m(from, to) * pace->detour;
}

/* Adds as much of `path_m` as could be driven in the silence, and returns that share of it. */
static double measure_fill(struct measure *measure, const struct pace *pace, double path_m,
                           double silent_s)
{
    double driven_m = fmin(path_m, pace->most_mps * silent_s);
    measure->filled_m += driven_m;
    measure->is_partial = true;
    return path_m > 0 ? driven_m / path_m : 1;
}

/* Fills the gap from where the car was last seen to `end`, which is `path_m` away by street. The
 * time is also cut off a while after the car must have arrived, because a trip that is left open is
 * not a longer ride. */
static void measure_fill_end(struct measure *measure, const struct booked_ride *ride,
                             struct point end, double path_m, double silent_s)
{
    struct pace pace = pace_of(ride);
    if (point_distance_m(measure->last_seen, end) > reached_m)
        measure->short_m += (point_distance_m(end, ride->dropoff) - measure->short_m) *
                            measure_fill(measure, &pace, path_m, silent_s);
    double longest_s = traffic_factor * path_m / pace.quoted_mps + unloading_s;
    measure->duration_s -= fmax(0, silent_s - longest_s);
}

/* The trail joins the two sides of a silence with a straight line, and this adds what the streets
 * are longer. Without a route, the line suits a tunnel. But streets are not straight for long, so a
 * longer silence gets the quote's detour added. */
static void measure_fill_middle(struct measure *measure, const struct pace *pace,
                                const GArray *fixes, GArray *gaps, double silence_s)
{
    for (const struct fix *fix = fix_at(fixes, 1); fix < fix_at(fixes, 0) + fixes->len; fix++) {
        double silent_s = seconds_between(fix[-1].at_ms, fix->at_ms);
        if (silent_s <= fmin(silence_s, gap_s))
            continue;
        double straight_m = point_distance_m(fix[-1].point, fix->point);
        double street_m = gaps_street_m(gaps, pace, fix[-1].point, fix->point, silent_s);
        if (street_m > straight_m + same_way_m)
            measure_fill(measure, pace, street_m - straight_m, silent_s);
        else if (street_m == 0 && silent_s > tunnel_s && straight_m > reached_m)
            measure_fill(measure, pace, straight_m * (pace->detour - 1),
                         fmax(0, silent_s - straight_m / pace->most_mps));
    }
}

static void measure_fill_trail(struct measure *measure, const struct booked_ride *ride,
                               struct point end, const GArray *fixes, GArray *gaps)
{
    struct pace pace = pace_of(ride);
    const struct fix *first = fix_at(fixes, 0), *last = fix_at(fixes, fixes->len - 1);
    double silence_s = fixes->len > 1 ? trail_silence_s(fixes) : silence_least_s;
    double before_s = seconds_between(ride->span.from_ms, first->at_ms);
    double before_m = point_distance_m(ride->pickup, first->point);
    if (before_s > silence_s && before_m > reached_m)
        measure_fill(measure, &pace, gaps_path_m(gaps, &pace, ride->pickup, first->point, before_s),
                     before_s);

    measure_fill_middle(measure, &pace, fixes, gaps, silence_s);

    double after_s = seconds_between(last->at_ms, ride->span.to_ms);
    measure->ends_silent = after_s > silence_least_s / 2;
    measure->last_seen = last->point;
    measure->short_m = point_distance_m(last->point, ride->dropoff);
    if (after_s > silence_s)
        measure_fill_end(measure, ride, end, gaps_path_m(gaps, &pace, last->point, end, after_s),
                         after_s);
}

/* Returns how far a path begins from the pickup, plus how far it ends from the drop-off. */
static double path_misfit_m(const struct booked_ride *ride, const GArray *fixes)
{
    return point_distance_m(ride->pickup, fix_at(fixes, 0)->point) +
           point_distance_m(ride->dropoff, fix_at(fixes, fixes->len - 1)->point);
}

/* A driver may have two phones, and the one left at home may report more often. So if many of the
 * dropped fixes form a path of their own that fits the booking much better, that path is taken. */
static void fixes_choose_path(const struct booked_ride *ride, GArray *fixes)
{
    g_autoptr(GArray) others = g_array_copy(fixes);
    meter_drop_outliers(fixes);
    size_t left = 0;
    for (size_t i = 0; i < others->len; i++)
        if (!meter_has(fixes, fix_at(others, i)))
            *fix_at(others, left++) = *fix_at(others, i);
    meter_drop_outliers(g_array_set_size(others, left));
    if (others->len >= MAX(PATH_FIXES_MIN, fixes->len / 10) && fixes->len > 0 &&
        path_misfit_m(ride, others) < path_misfit_m(ride, fixes) / 2)
        g_array_append_vals(g_array_set_size(fixes, 0), others->data, others->len);
}

struct measure ride_measure(const struct booked_ride *ride, GArray *fixes, GArray *gaps)
{
    struct fix next = fixes_cut(ride, fixes);
    struct point end = fix_contradicts_dropoff(ride, &next) ? next.point : ride_end(ride, fixes);
    fixes_choose_path(ride, fixes);
    double span_s = seconds_between(ride->span.from_ms, ride->span.to_ms);
    double straight_m = point_distance_m(ride->pickup, ride->dropoff);
    struct measure measure = { .duration_s = span_s,
                               .short_m = straight_m,
                               .last_seen = ride->pickup,
                               .has_trail = fixes->len > 1,
                               .ends_silent = true };
    if (fixes->len > 0)
        measure_fill_trail(&measure, ride, end, fixes, gaps);
    else
        measure_fill_end(&measure, ride, end,
                         (double)ride->distance_m * point_distance_m(ride->pickup, end) /
                             fmax(1, straight_m),
                         span_s);
    meter_merge_stays(fixes);
    measure.seen_m = fmin(meter_distance_m(fixes), car_speed_max_mps * span_s);
    measure.filled_m = fmin(measure.filled_m, car_speed_max_mps * span_s - measure.seen_m);
    return measure;
}
