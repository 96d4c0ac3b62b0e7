/* The filters run in turn. They drop duplicate and inaccurate fixes, the repeats of a frozen
 * receiver, jumps that no car could drive, single spikes, and leaps that are later undone. Last,
 * the jitter of a standing car is merged. */
#include "core/trails/meter.h"

enum { CHAIN_LOOKBACK = 32, JITTER_RADII = 5 };
/* A fix that strays from a standing car is jitter if a later one is back there. The next few fixes
 * count, and so do further ones that come soon. */
enum { RETURN_FIXES_MIN = 3, RETURN_FIXES_MAX = 16, RETURN_MS = 45 * 1000 };
enum { STANDING_CMPS = 50 };

/* No taxi does 200 km/h, or turns right round while averaging 72 km/h. */
const double car_speed_max_mps = 55.5;
static const double turning_max_mps = 20;

/* A car that pulls away hard gains this much speed each second. A standing car's fixes drift no
 * faster than a brisk walk. */
static const double acceleration_mps2 = 4, drift_mps = 3;
/* Fixes this near each other count as one place, unless they report a worse accuracy. */
static const double stay_radius_m = 35;

static double fixes_apart_m(const struct fix *one, const struct fix *other)
{
    return point_distance_m(one->point, other->point);
}

/* The radius is allowed for, as two good fixes a moment apart may differ by that much. */
static bool step_is_within(const struct fix *from, const struct fix *to, double speed_mps)
{
    return fixes_apart_m(from, to) <=
           stay_radius_m + speed_mps * (double)(to->at_ms - from->at_ms) / 1000;
}

/* Ties are broken too, so that the order of arrival changes nothing. */
static int fix_earliest_first(const void *one, const void *other)
{
    const struct fix *a = one;
    const struct fix *b = other;
    const double differences[] = { (double)(a->at_ms - b->at_ms), a->accuracy_m - b->accuracy_m,
                                   a->point.lat - b->point.lat, a->point.lon - b->point.lon,
                                   a->speed_cmps - b->speed_cmps };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void fixes_drop_poor(GArray *fixes)
{
    size_t kept = 0;
    for (size_t i = 0; i < fixes->len; i++)
        if (fix_at(fixes, i)->accuracy_m <= METER_ACCURACY_MAX_M &&
            (kept == 0 || fix_at(fixes, kept - 1)->at_ms != fix_at(fixes, i)->at_ms))
            *fix_at(fixes, kept++) = *fix_at(fixes, i);
    g_array_set_size(fixes, kept);
}

static bool fixes_coincide(const struct fix *one, const struct fix *other)
{
    return one->point.lat == other->point.lat && one->point.lon == other->point.lon;
}

/* Whether a run of fixes at one spot, which ends before `next`, came from a receiver that had
 * frozen while the car drove on. Either they say that the car is moving, or it turns up where it
 * could only have got by driving all that time, and is still driving. */
static bool run_is_frozen(const GArray *fixes, size_t first, size_t next)
{
    const struct fix *last = fix_at(fixes, next - 1);
    if (last->speed_cmps != NO_SPEED && last->speed_cmps > 100 * drift_mps)
        return true;
    return next + 1 < fixes->len && !step_is_within(last, last + 1, car_speed_max_mps) &&
           step_is_within(fix_at(fixes, first), last + 1, car_speed_max_mps / 2) &&
           step_is_within(last + 1, last + 2, car_speed_max_mps) &&
           fixes_apart_m(last + 1, last + 2) >
               drift_mps * (double)(last[2].at_ms - last[1].at_ms) / 1000;
}

static void fixes_drop_frozen(GArray *fixes)
{
    size_t kept = 0;
    for (size_t first = 0, next = 0; first < fixes->len; first = next) {
        while (next < fixes->len && fixes_coincide(fix_at(fixes, first), fix_at(fixes, next)))
            next++;
        size_t end = run_is_frozen(fixes, first, next) ? first + 1 : next;
        for (size_t i = first; i < end; i++)
            *fix_at(fixes, kept++) = *fix_at(fixes, i);
    }
    g_array_set_size(fixes, kept);
}

struct link {
    size_t length, previous; /* of the longest drivable chain that ends at a fix */
};

static void link_try(struct link *links, const GArray *fixes, size_t from, size_t to)
{
    if (links[from].length >= links[to].length &&
        step_is_within(fix_at(fixes, from), fix_at(fixes, to), car_speed_max_mps))
        links[to] = (struct link){ links[from].length + 1, from };
}

/* Keeps the longest chain that a car could have driven. Trusting the first fix, and judging each
 * by the one before, would throw a whole trip away for one bad start. */
static void fixes_drop_jumps(GArray *fixes)
{
    if (fixes->len == 0)
        return;
    g_autofree struct link *links = g_new0(struct link, fixes->len);
    size_t best = 0;
    for (size_t i = 0; i < fixes->len; i++) {
        links[i].length = 1;
        for (size_t back = 1; back <= MIN(i, CHAIN_LOOKBACK); back++)
            link_try(links, fixes, i - back, i);
        if (i > 0)
            link_try(links, fixes, best, i);
        best = links[i].length > links[best].length ? i : best;
    }
    g_autofree struct fix *all = g_memdup2(fixes->data, fixes->len * sizeof *all);
    g_array_set_size(fixes, links[best].length);
    for (size_t i = fixes->len; i-- > 0; best = links[best].previous)
        *fix_at(fixes, i) = all[best];
}

/* A spike is a fix that the car would have raced to and raced back from, ending up near where it
 * was. */
static bool fix_is_spike(const struct fix *before, const struct fix *fix, const struct fix *after)
{
    return !step_is_within(before, fix, turning_max_mps) &&
           !step_is_within(fix, after, turning_max_mps) &&
           fixes_apart_m(before, fix) + fixes_apart_m(fix, after) >
               2 * fixes_apart_m(before, after);
}

static void fixes_drop_spikes(GArray *fixes)
{
    size_t kept = 0;
    for (size_t i = 0; i < fixes->len; i++)
        if (kept == 0 || i + 1 == fixes->len ||
            !fix_is_spike(fix_at(fixes, kept - 1), fix_at(fixes, i), fix_at(fixes, i + 1)))
            *fix_at(fixes, kept++) = *fix_at(fixes, i);
    g_array_set_size(fixes, kept);
}

static double step_s(const GArray *fixes, size_t to)
{
    return (double)(fix_at(fixes, to)->at_ms - fix_at(fixes, to - 1)->at_ms) / 1000;
}

/* Returns the speed of the step that ends at a fix. Nothing is known beyond the trail's ends, so
 * the car is taken to stand there. */
static double step_mps(const GArray *fixes, size_t to)
{
    if (to == 0 || to == fixes->len)
        return 0;
    return fixes_apart_m(fix_at(fixes, to - 1), fix_at(fixes, to)) / step_s(fixes, to);
}

/* A leap is a step longer than a car could make by speeding up from the step before and braking for
 * the next. */
static bool step_is_leap(const GArray *fixes, size_t to)
{
    double around_mps = (step_mps(fixes, to - 1) + step_mps(fixes, to + 1)) / 2;
    double most_mps = around_mps + acceleration_mps2 * step_s(fixes, to) / 4;
    return fixes_apart_m(fix_at(fixes, to - 1), fix_at(fixes, to)) >
           2 * stay_radius_m + most_mps * step_s(fixes, to);
}

/* A phone that falls back on Wi-Fi or a mast leaps to another place, stays a while, and leaps back.
 * A leap that is not undone is real: the receiver had frozen, and has caught up with the car. */
static void fixes_drop_excursions(GArray *fixes)
{
    g_autofree bool *is_away = g_new0(bool, fixes->len);
    for (size_t i = 1, left = 0; i < fixes->len; i++) {
        if (!step_is_leap(fixes, i))
            continue;
        double leap_m = fixes_apart_m(fix_at(fixes, i - 1), fix_at(fixes, i));
        bool is_back = left &&
                       fixes_apart_m(fix_at(fixes, left - 1), fix_at(fixes, i)) < leap_m / 2 &&
                       fixes_apart_m(fix_at(fixes, left), fix_at(fixes, i - 1)) < leap_m / 2;
        for (size_t away = left; is_back && away < i; away++)
            is_away[away] = true;
        left = is_back ? 0 : i;
    }
    size_t kept = 0;
    for (size_t i = 0; i < fixes->len; i++)
        if (!is_away[i])
            *fix_at(fixes, kept++) = *fix_at(fixes, i);
    g_array_set_size(fixes, kept);
}

/* No later fix can show that the last one has leapt. But a car that was standing just before cannot
 * have got far. */
static void fixes_drop_last_leap(GArray *fixes)
{
    if (fixes->len < 4)
        return;
    size_t last = fixes->len - 1;
    bool stood = step_mps(fixes, last - 1) < drift_mps && step_mps(fixes, last - 2) < drift_mps;
    double most_m = 2 * stay_radius_m + acceleration_mps2 * pow(step_s(fixes, last), 2);
    if (stood && fixes_apart_m(fix_at(fixes, last - 1), fix_at(fixes, last)) > most_m)
        g_array_set_size(fixes, last);
}

static bool stay_holds(const struct fix *stay, const struct fix *fix, double radii)
{
    return fixes_apart_m(stay, fix) <= radii * fmax(stay_radius_m, 2 * fix->accuracy_m);
}

/* A fix that strays a little is no departure if it reports no speed, or if the next fixes are back.
 * Some phones never report any speed, so that counts for less when the fixes move as fast as a
 * car. */
static bool fix_is_jitter(const struct fix *stay, const GArray *fixes, size_t index)
{
    bool stands = fix_at(fixes, index)->speed_cmps < STANDING_CMPS;
    bool drifts = stands && step_mps(fixes, index) < drift_mps;
    bool returns = false;
    int64_t soon_ms = fix_at(fixes, index)->at_ms + RETURN_MS;
    for (size_t i = index + 1; i < MIN(fixes->len, index + 1 + RETURN_FIXES_MAX) && !returns; i++)
        returns = (i <= index + RETURN_FIXES_MIN || fix_at(fixes, i)->at_ms <= soon_ms) &&
                  stay_holds(stay, fix_at(fixes, i), 1);
    return stay_holds(stay, fix_at(fixes, index),
                      returns || drifts ? JITTER_RADII
                      : stands          ? 2
                                        : 1);
}

void meter_merge_stays(GArray *fixes)
{
    size_t kept = 0;
    double merged = 0;
    for (size_t i = 0; i < fixes->len; i++) {
        const struct fix *fix = fix_at(fixes, i);
        struct fix *stay = kept > 0 ? fix_at(fixes, kept - 1) : NULL;
        if (stay && fix_is_jitter(stay, fixes, i)) {
            merged++;
            stay->point.lat += (fix->point.lat - stay->point.lat) / merged;
            stay->point.lon = remainder(
                stay->point.lon + remainder(fix->point.lon - stay->point.lon, 360) / merged, 360);
        } else {
            *fix_at(fixes, kept++) = *fix;
            merged = 1;
        }
    }
    g_array_set_size(fixes, kept);
}

void meter_drop_outliers(GArray *fixes)
{
    g_array_sort(fixes, fix_earliest_first);
    fixes_drop_poor(fixes);
    fixes_drop_frozen(fixes);
    fixes_drop_jumps(fixes);
    fixes_drop_spikes(fixes);
    fixes_drop_excursions(fixes);
    fixes_drop_last_leap(fixes);
}

bool meter_has(const GArray *fixes, const struct fix *fix)
{
    return fixes->len > 0 && bsearch(fix, fixes->data, fixes->len, sizeof *fix, fix_earliest_first);
}

double meter_distance_m(const GArray *fixes)
{
    double distance_m = 0;
    for (size_t i = 1; i < fixes->len; i++)
        distance_m += fixes_apart_m(fix_at(fixes, i - 1), fix_at(fixes, i));
    return distance_m;
}
