/* What has been learned of a city's speeds. A drive takes the time that the map's tags give it,
 * multiplied by a factor for each term that applies: terms for a lane's class, district, street and
 * block, and terms for the time of the week. A term that is not known is a factor of 1, so a street
 * with few trips goes by its district, and a district by the city.
 *
 * Terms are named by place and heading, not by a lane's number, so they outlive a new import. */
#pragma once

#include "roads/roads.h"

enum { HOUR_S = 3600, WEEK_S = 7 * 24 * HOUR_S };

/* A time, and what the city's clock then shows. */
struct moment {
    int64_t unix_s;
    int32_t week_s; /* since Monday began */
};

struct moment moment_at(int64_t unix_s, GTimeZone *zone);

/* The parts of the week in which streets may differ from each other in ways of their own. */
enum period { MORNING, MIDDAY, EVENING, NIGHT, WEEKEND, PERIOD_COUNT, ALL_WEEK = PERIOD_COUNT };

enum period moment_period(struct moment moment);

/* These numbers are stored, as part of a term's key. */
enum term_kind {
    TERM_CITY,
    TERM_HOUR,
    TERM_DAY_PART,
    TERM_WEEK_HOUR,
    TERM_CLASS, /* this and the rest are of streets */
    TERM_DISTRICT,
    TERM_STREET,
    TERM_BLOCK,
    TERM_KINDS
};

struct term {
    uint64_t key;
    float value;     /* the logarithm of its factor */
    float certainty; /* what trips have added to the inverse of its variance */
};

enum term_kind term_key_kind(uint64_t key);
enum period term_key_period(uint64_t key);

/* Returns the key of the term for the same streets in one period. */
uint64_t term_key_in(uint64_t key, enum period period);

/* Weighted sums over the latest trips, of x, when each ended, and y, how slow it was. */
struct trend_sums {
    double weight, x, y, xx, xy;
};

/* Today's traffic, as the latest trips show it. */
struct recent_trend {
    int64_t unix_s; /* the time up to which trips were known */
    float value;    /* the logarithm of a factor, for a trip that begins then */
    float slope;    /* its change in a second */
    float trust;    /* from 0 to 1 */
    /* Whether the factor takes the place of the week's, which knows nothing of the coming hour.
     * Otherwise it multiplies that. */
    uint32_t stands_alone;
    struct trend_sums sums; /* for the next lesson to go on from */
};

struct speeds {
    GArray *terms;
    GHashTable *places; /* each term's place in the array, plus 1, by its key */
    struct recent_trend recent;
};

/* `layer` is NULL where nothing has been learned. */
struct speeds *speeds_open(GBytes *layer);
GBytes *speeds_pack(const struct speeds *speeds);
struct speeds *speeds_copy(const struct speeds *speeds);
void speeds_free(struct speeds *speeds);

/* Returns NULL if the term is not known. The pointer lasts until a term is added. */
struct term *speeds_find(const struct speeds *speeds, uint64_t key);
void speeds_add(struct speeds *speeds, struct term term);

/* A term, and how much of it applies. */
struct term_share {
    uint64_t key;
    float share;
};

enum { TIME_TERMS = 7, LANE_TERMS = 4 };

void moment_terms(struct moment moment, struct term_share terms[static TIME_TERMS]);

/* Gives the keys of a lane's terms for all the week. Those for a period apply on top of them. */
void lane_terms(const struct roads *roads, uint32_t lane, uint64_t keys[static LANE_TERMS]);

/* Returns each lane's factor in that period, for g_free(), or NULL if all are 1. */
float *speeds_lane_factors(const struct speeds *speeds, const struct roads *roads,
                           enum period period);

/* Whether any street is known to differ in that period from the rest of the week. */
bool speeds_know_period(const struct speeds *speeds, enum period period);

/* The factor for all streets at that time of the week. */
double speeds_week_factor(const struct speeds *speeds, struct moment moment);

/* Whether trips have been seen at this time of day, on this kind of day. */
bool speeds_know_time(const struct speeds *speeds, struct moment moment);

/* The week's factor corrected by today's trend, which fades as the latest trips grow old. */
double speeds_time_factor(const struct speeds *speeds, struct moment moment);
