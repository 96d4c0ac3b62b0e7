/* Names the terms, stores them, and multiplies them out. */
#include "roads/speeds/speeds.h"

#include "base/formats/time_zone.h"
#include "roads/layers/layer.h"

enum { DAY_S = 24 * HOUR_S, SATURDAY = 5 };
enum { SPEEDS_TERMS, SPEEDS_RECENT, SPEEDS_ARRAYS };

/* No lane's factor leaves this range, whatever the trips say. */
static const double lane_factor_most = 4;

static const double district_m = 1000, street_m = 500, block_m = 125;

/* The recent trend goes on rising or falling for the first of these times. It then fades, and is
 * gone after the second. It does not apply to the past, beyond the third. */
static const double trend_holds_s = 15 * 60, trend_ends_s = 2 * HOUR_S, trend_past_s = 10 * 60;

struct moment moment_at(int64_t unix_s, GTimeZone *zone)
{
    const int64_t thursday_s = 3 * DAY_S; /* on which 1970 began */
    int64_t local_s = unix_s + time_zone_offset_s(zone, unix_s);
    return (struct moment){ unix_s,
                            (int32_t)(((local_s + thursday_s) % WEEK_S + WEEK_S) % WEEK_S) };
}

enum period moment_period(struct moment moment)
{
    int hour = moment.week_s % DAY_S / HOUR_S;
    if (hour < 6 || hour >= 20)
        return NIGHT;
    if (moment.week_s / DAY_S >= SATURDAY)
        return WEEKEND;
    return hour < 10 ? MORNING : hour < 16 ? MIDDAY : EVENING;
}

/* A key is a hash of what the term is about, with its period and its kind in the lowest byte. */
static uint64_t term_key(enum term_kind kind, uint64_t place, uint64_t detail)
{
    uint64_t hash = place * 0x9e3779b97f4a7c15 + detail;
    hash = (hash ^ hash >> 31) * 0xd6e8feb86659fd93;
    return (hash ^ hash >> 32) << 8 | ALL_WEEK << 4 | kind;
}

enum term_kind term_key_kind(uint64_t key)
{
    return key & 15;
}

enum period term_key_period(uint64_t key)
{
    return key >> 4 & 15;
}

uint64_t term_key_in(uint64_t key, enum period period)
{
    return key >> 8 << 8 | period << 4 | term_key_kind(key);
}

struct term *speeds_find(const struct speeds *speeds, uint64_t key)
{
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(speeds->places, GSIZE_TO_POINTER(key)));
    return place ? &g_array_index(speeds->terms, struct term, place - 1) : NULL;
}

void speeds_add(struct speeds *speeds, struct term term)
{
    g_array_append_val(speeds->terms, term);
    g_hash_table_insert(speeds->places, GSIZE_TO_POINTER(term.key),
                        GSIZE_TO_POINTER(speeds->terms->len));
}

struct speeds *speeds_open(GBytes *layer)
{
    struct speeds *speeds = g_new(struct speeds, 1);
    *speeds = (struct speeds){ g_array_new(false, false, sizeof(struct term)),
                               g_hash_table_new(NULL, NULL) };
    if (!layer)
        return speeds;
    size_t count = 0;
    const struct term *terms = layer_items(layer, SPEEDS_TERMS, sizeof *terms, &count);
    for (size_t i = 0; i < count; i++)
        speeds_add(speeds, terms[i]);
    const struct recent_trend *recent = layer_items(layer, SPEEDS_RECENT, sizeof *recent, &count);
    if (count > 0)
        speeds->recent = *recent;
    return speeds;
}

GBytes *speeds_pack(const struct speeds *speeds)
{
    return layer_pack((struct layer_array[]){ LAYER_ARRAY(speeds->terms),
                                              { &speeds->recent, sizeof speeds->recent } },
                      SPEEDS_ARRAYS);
}

struct speeds *speeds_copy(const struct speeds *speeds)
{
    g_autoptr(GBytes) packed = speeds_pack(speeds);
    return speeds_open(packed);
}

void speeds_free(struct speeds *speeds)
{
    g_array_unref(speeds->terms);
    g_hash_table_unref(speeds->places);
    g_free(speeds);
}

/* A time between two marks takes some of each, so that times never jump as the clock moves on. */
void moment_terms(struct moment moment, struct term_share terms[static TIME_TERMS])
{
    static const struct {
        enum term_kind kind;
        int32_t step_s;
    } scales[] = { { TERM_HOUR, 2 * HOUR_S },
                   { TERM_DAY_PART, HOUR_S / 2 },
                   { TERM_WEEK_HOUR, HOUR_S } };
    *terms++ = (struct term_share){ term_key(TERM_CITY, 0, 0), 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        int32_t step_s = scales[i].step_s, past_s = moment.week_s % step_s;
        for (int32_t side = 0; side < 2; side++) {
            int32_t mark_s = (moment.week_s - past_s + side * step_s) % WEEK_S,
                    day = mark_s / DAY_S;
            int32_t days = scales[i].kind == TERM_WEEK_HOUR  ? day
                           : scales[i].kind == TERM_DAY_PART ? day >= SATURDAY
                                                             : 0;
            *terms++ =
                (struct term_share){ term_key(scales[i].kind, days, mark_s % DAY_S),
                                     (float)(side ? past_s : step_s - past_s) / (float)step_s };
        }
    }
}

static uint64_t cell_of(double north_m, double east_m, double side_m)
{
    return (uint64_t)(int64_t)floor(north_m / side_m) << 32 ^
           (uint32_t)(int32_t)floor(east_m / side_m);
}

/* One of eight, counted clockwise from north. */
static uint64_t heading_of(double north, double east)
{
    return (uint64_t)lrint(atan2(east, north) / M_PI_4 + 8) % 8;
}

void lane_terms(const struct roads *roads, uint32_t lane, uint64_t keys[static LANE_TERMS])
{
    const struct segment *segment = &roads->segments[roads->lanes[lane].segment];
    struct map_point from = roads->points[segment->first_point];
    struct map_point to = roads->points[segment[1].first_point - 1];
    struct point middle = map_point_degrees((struct map_point){
        from.lat + (to.lat - from.lat) / 2, from.lon + (to.lon - from.lon) / 2 });
    double scale = cos(rint(middle.lat) * RADIANS_PER_DEGREE);
    double north_m = middle.lat * METRES_PER_DEGREE,
           east_m = middle.lon * METRES_PER_DEGREE * scale;
    double sign = roads->lanes[lane].is_backward ? -1 : 1;
    uint64_t heading = heading_of(sign * (to.lat - from.lat), sign * (to.lon - from.lon) * scale);
    uint64_t street = (uint64_t)segment->name_hash << 8 | segment->street_class << 3 | heading;
    keys[0] = term_key(TERM_CLASS, segment->street_class, 0);
    keys[1] = term_key(TERM_DISTRICT, cell_of(north_m, east_m, district_m), 0);
    keys[2] = term_key(TERM_STREET, cell_of(north_m, east_m, street_m), street);
    keys[3] = term_key(TERM_BLOCK, cell_of(north_m, east_m, block_m), street);
}

bool speeds_know_period(const struct speeds *speeds, enum period period)
{
    for (size_t i = 0; i < speeds->terms->len; i++) {
        uint64_t key = g_array_index(speeds->terms, struct term, i).key;
        if (term_key_kind(key) >= TERM_CLASS && term_key_period(key) == period)
            return true;
    }
    return false;
}

static double speeds_value(const struct speeds *speeds, uint64_t key)
{
    const struct term *term = speeds_find(speeds, key);
    return term ? term->value : 0;
}

static double speeds_lane_value(const struct speeds *speeds, const struct roads *roads,
                                uint32_t lane, enum period period)
{
    uint64_t keys[LANE_TERMS];
    lane_terms(roads, lane, keys);
    double value = 0;
    for (size_t i = 0; i < LANE_TERMS; i++) {
        const struct term *all_week = speeds_find(speeds, keys[i]);
        if (all_week && period != ALL_WEEK)
            value += speeds_value(speeds, term_key_in(keys[i], period));
        value += all_week ? all_week->value : 0;
    }
    return value;
}

float *speeds_lane_factors(const struct speeds *speeds, const struct roads *roads,
                           enum period period)
{
    if (!speeds_know_period(speeds, ALL_WEEK))
        return NULL;
    float *factors = g_new(float, roads->lane_count);
    for (uint32_t lane = 0; lane < roads->lane_count; lane++) {
        double factor = exp(speeds_lane_value(speeds, roads, lane, period));
        factors[lane] = (float)CLAMP(factor, 1 / lane_factor_most, lane_factor_most);
    }
    return factors;
}

double speeds_week_factor(const struct speeds *speeds, struct moment moment)
{
    struct term_share terms[TIME_TERMS];
    moment_terms(moment, terms);
    double value = 0;
    for (size_t i = 0; i < TIME_TERMS; i++)
        value += terms[i].share * speeds_value(speeds, terms[i].key);
    return exp(value);
}

bool speeds_know_time(const struct speeds *speeds, struct moment moment)
{
    struct term_share terms[TIME_TERMS];
    moment_terms(moment, terms);
    for (size_t i = 0; i < TIME_TERMS; i++)
        if (term_key_kind(terms[i].key) == TERM_DAY_PART && !speeds_find(speeds, terms[i].key))
            return false;
    return true;
}

double speeds_time_factor(const struct speeds *speeds, struct moment moment)
{
    const struct recent_trend *trend = &speeds->recent;
    double week = speeds_week_factor(speeds, moment);
    double age_s = (double)(moment.unix_s - trend->unix_s);
    double held =
        fmin((trend_ends_s - age_s) / (trend_ends_s - trend_holds_s), 2 + 2 * age_s / trend_past_s);
    if (held <= 0)
        return week;
    double today = trend->value + trend->slope * fmin(age_s, trend_holds_s);
    return week *
           exp(trend->trust * fmin(held, 1) * (today - (trend->stands_alone ? log(week) : 0)));
}
