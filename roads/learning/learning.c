/* Learning goes in passes. Each routes every trip by the speeds so far, and writes an equation for
 * it: the logarithm of how far off its time is equals the change in each term, times the share of
 * the time that the term bears on. The changes are then solved for and applied. */
#include "roads/learning/learning.h"

#include "roads/learning/regression.h"
#include "roads/learning/trend.h"
#include "roads/learning/witnesses.h"
#include "roads/search/road_route.h"

/* How far a term of each kind is expected to be from 0, before any trip is seen. A street's term
 * for one period is expected to be smaller than that for the whole week. */
static const double spreads[TERM_KINDS] = {
    [TERM_CITY] = 1,    [TERM_HOUR] = 0.2,      [TERM_DAY_PART] = 0.08, [TERM_WEEK_HOUR] = 0.05,
    [TERM_CLASS] = 0.1, [TERM_DISTRICT] = 0.15, [TERM_STREET] = 0.2,    [TERM_BLOCK] = 0.2,
};
static const double period_spread = 0.6;

/* Each lesson that bears on a term keeps this much of its earlier certainty. */
static const double memory = 0.8;

/* The first and the last pass change only the times of the week. The first finds the city's overall
 * pace, by which odd trips can then be told. The last is needed because new speeds draw routes to
 * the streets that seem quick, which would leave every quote a little short. */
enum { PASSES = 4 };

/* Past this many terms, a block that has none of its own goes by its street. */
enum { TERMS_MAX = 300000 };

static const double shortest_m = 150, slowest_mps = 0.6, fastest_mps = 42, detour_most = 1.6;

/* A term that the trips bear on, and its unknown in the regression. */
struct column {
    struct term before;
    struct witnesses witnesses;
    double share; /* in the equation that is being written */
};

struct fit {
    struct speeds *speeds;
    struct traffic *traffic; /* by the speeds as they were when the pass began */
    const struct roads *roads;
    const struct timed_trip *trips;
    size_t count;
    double travel_factor;
    const double *trust;
    struct snap (*snaps)[2];
    enum trip_verdict *verdicts;

    GArray *columns;
    GHashTable *column_numbers;   /* plus 1, by key */
    struct regression regression; /* with an equation for each trip, in order */
};

static struct column *fit_column(const struct fit *fit, size_t index)
{
    return &g_array_index(fit->columns, struct column, index);
}

static uint32_t fit_find_column(const struct fit *fit, uint64_t key)
{
    void *number = g_hash_table_lookup(fit->column_numbers, GSIZE_TO_POINTER(key));
    if (number)
        return GPOINTER_TO_UINT(number) - 1;
    const struct term *known = speeds_find(fit->speeds, key);
    g_array_append_vals(fit->columns, &(struct column){ known ? *known : (struct term){ key } }, 1);
    g_hash_table_insert(fit->column_numbers, GSIZE_TO_POINTER(key),
                        GUINT_TO_POINTER(fit->columns->len));
    return fit->columns->len - 1;
}

static void fit_add_share(const struct fit *fit, uint64_t key, double share)
{
    uint32_t index = fit_find_column(fit, key);
    struct column *column = fit_column(fit, index);
    if (column->share == 0 && share > 0)
        g_array_append_vals(fit->regression.coefficients, &(struct coefficient){ index }, 1);
    column->share += share;
}

static void fit_add_streets(const struct fit *fit, const struct road_metric *metric,
                            const struct road_route *route, enum period period)
{
    double total = 0;
    for (const struct route_step *step = route->steps; step < route->steps + route->step_count;
         step++)
        total += road_metric_weight(metric, step->lane, step->share, NULL);
    for (const struct route_step *step = route->steps; step < route->steps + route->step_count;
         step++) {
        double share = road_metric_weight(metric, step->lane, step->share, NULL) / total;
        uint64_t keys[LANE_TERMS];
        lane_terms(fit->roads, step->lane, keys);
        for (size_t i = 0; i < LANE_TERMS; i++) {
            fit_add_share(fit, keys[i], share);
            fit_add_share(fit, term_key_in(keys[i], period), share);
        }
    }
}

static enum trip_verdict trip_judge(const struct timed_trip *trip, const struct road_route *route)
{
    if (!route)
        return TRIP_OFF_MAP;
    if (fmin(route->distance_m, point_distance_m(trip->pickup, trip->dropoff)) < shortest_m)
        return TRIP_TOO_SHORT;
    double speed_mps = route->distance_m / trip->duration_s;
    bool went_elsewhere =
        trip->driven_m > 0 && fabs(log(trip->driven_m / route->distance_m)) > log(detour_most);
    return speed_mps >= slowest_mps && speed_mps <= fastest_mps && !went_elsewhere
               ? TRIP_USED
               : TRIP_IMPLAUSIBLE;
}

static struct equation fit_write_equation(const struct fit *fit, size_t index, bool has_streets)
{
    auto_arena arena = { 0 };
    const struct timed_trip *trip = &fit->trips[index];
    const struct road_metric *metric = traffic_at(fit->traffic, trip->start).metric;
    const struct road_route *route = road_route_find(metric, &fit->snaps[index][ORIGIN],
                                                     &fit->snaps[index][DESTINATION], &arena);
    fit->verdicts[index] = trip_judge(trip, route);
    if (!route || fit->verdicts[index] != TRIP_USED)
        return (struct equation){ 0 };

    GArray *coefficients = fit->regression.coefficients;
    size_t first = coefficients->len;
    struct term_share times[TIME_TERMS];
    moment_terms(trip->start, times);
    for (size_t i = 0; i < TIME_TERMS; i++)
        fit_add_share(fit, times[i].key, times[i].share);
    if (has_streets)
        fit_add_streets(fit, metric, route, moment_period(trip->start));
    for (size_t i = first; i < coefficients->len; i++) {
        struct coefficient *coefficient = &g_array_index(coefficients, struct coefficient, i);
        struct column *column = fit_column(fit, coefficient->column);
        coefficient->value = (float)column->share;
        column->share = 0;
        witnesses_add(&column->witnesses, trip);
    }
    double expected_s =
        route->duration_s * fit->travel_factor * speeds_week_factor(fit->speeds, trip->start);
    return (struct equation){ first, coefficients->len, log(trip->duration_s / expected_s),
                              fit->trust[index] };
}

/* The unknown is the change from the term's present value. */
static struct unknown fit_unknown(const struct fit *fit, const struct column *column,
                                  bool has_streets)
{
    uint64_t key = column->before.key;
    if (!witnesses_are_enough(&column->witnesses) ||
        (!has_streets && term_key_kind(key) >= TERM_CLASS))
        return (struct unknown){ .certainty = INFINITY };
    const struct term *present = speeds_find(fit->speeds, key);
    if (!present && term_key_kind(key) == TERM_BLOCK && fit->speeds->terms->len > TERMS_MAX)
        return (struct unknown){ .certainty = INFINITY };
    double spread =
        spreads[term_key_kind(key)] * (term_key_period(key) == ALL_WEEK ? 1 : period_spread);
    return (struct unknown){ column->before.value - (present ? present->value : 0),
                             1 / (spread * spread) + memory * column->before.certainty };
}

static void fit_apply(const struct fit *fit)
{
    for (size_t i = 0; i < fit->columns->len; i++) {
        const struct unknown *unknown = regression_unknown(&fit->regression, i);
        struct term before = fit_column(fit, i)->before;
        if (isinf(unknown->certainty))
            continue;
        if (!speeds_find(fit->speeds, before.key))
            speeds_add(fit->speeds, before);
        struct term *term = speeds_find(fit->speeds, before.key);
        term->value += (float)unknown->value;
        term->certainty = (float)(memory * before.certainty + unknown->evidence);
    }
}

static bool pass_has_streets(int pass)
{
    return pass > 0 && pass < PASSES - 1;
}

/* Traffic is large, so the last goes first if it can save no work. */
static void fit_renew_traffic(struct fit *fit, bool have_streets_changed)
{
    struct traffic *last = fit->traffic;
    if (have_streets_changed)
        g_clear_pointer(&last, traffic_release);
    fit->traffic = traffic_new(fit->roads, speeds_copy(fit->speeds), last);
    g_clear_pointer(&last, traffic_release);
}

static void fit_pass(struct fit *fit, int pass)
{
    const struct regression *regression = &fit->regression;
    bool has_streets = pass_has_streets(pass);
    fit_renew_traffic(fit, pass_has_streets(pass - 1));
    g_array_set_size(regression->coefficients, 0);
    for (size_t i = 0; i < fit->count; i++)
        *regression_equation(regression, i) = fit_write_equation(fit, i, has_streets);
    g_array_set_size(regression->unknowns, fit->columns->len);
    for (size_t i = 0; i < fit->columns->len; i++)
        *regression_unknown(regression, i) = fit_unknown(fit, fit_column(fit, i), has_streets);
    regression_solve(regression, pass > 1);
    fit_apply(fit);
}

static struct fit fit_new(const struct speeds *before, const struct traffic *traffic,
                          const struct lesson *lesson, struct arena *arena)
{
    size_t count = lesson->count;
    struct fit fit = {
        speeds_copy(before),
        g_atomic_rc_box_acquire((void *)traffic),
        traffic->metrics[0]->roads,
        lesson->trips,
        count,
        lesson->travel_factor,
        arena_own(arena, trips_trust(lesson->trips, count), g_free),
        arena_alloc(arena, count * sizeof *fit.snaps),
        ARENA_NEW(arena, enum trip_verdict, count),
        arena_array(arena, sizeof(struct column)),
        arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        { arena_array(arena, sizeof(struct coefficient)),
          g_array_set_size(arena_array(arena, sizeof(struct equation)), count),
          arena_array(arena, sizeof(struct unknown)) },
    };
    for (size_t i = 0; i < count; i++) {
        fit.snaps[i][ORIGIN] = roads_snap(fit.roads, fit.trips[i].pickup, ORIGIN, 0);
        fit.snaps[i][DESTINATION] = roads_snap(fit.roads, fit.trips[i].dropoff, DESTINATION, 0);
    }
    return fit;
}

/* Marks the outliers, and returns whether most trips were plausible. If they were not, the rest are
 * only those whose errors were not large enough to tell. */
static bool fit_judge(const struct fit *fit)
{
    double weights[TRIP_VERDICTS] = { 0 };
    for (size_t i = 0; i < fit->count; i++) {
        if (fit->verdicts[i] == TRIP_USED && regression_equation(&fit->regression, i)->weight == 0)
            fit->verdicts[i] = TRIP_IMPLAUSIBLE;
        weights[fit->verdicts[i]] += fit->trust[i];
    }
    return weights[TRIP_USED] >= weights[TRIP_IMPLAUSIBLE];
}

struct speeds *speeds_learn(const struct speeds *before, const struct traffic *traffic,
                            const struct lesson *lesson, size_t verdicts[static TRIP_VERDICTS])
{
    auto_arena arena = { 0 };
    struct fit fit = fit_new(before, traffic, lesson, &arena);
    const struct equation *last = (const struct equation *)fit.regression.equations->data;
    fit_pass(&fit, 0);
    g_autofree struct equation *first = g_memdup2(last, fit.count * sizeof *last);
    for (int pass = 1; pass < PASSES; pass++)
        fit_pass(&fit, pass);
    traffic_release(fit.traffic);
    fit.speeds->recent =
        trend_find(lesson, &(struct lesson_outcome){ before, fit.speeds, first, last });
    bool is_believed = fit_judge(&fit);
    for (size_t i = 0; i < fit.count; i++)
        verdicts[!is_believed && fit.verdicts[i] == TRIP_USED ? TRIP_IMPLAUSIBLE
                                                              : fit.verdicts[i]]++;
    if (is_believed)
        return fit.speeds;
    speeds_free(fit.speeds);
    return speeds_copy(before);
}
