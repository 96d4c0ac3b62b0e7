/* The trips and cars of one matching round, put together from the other daemons' answers. */
#pragma once

#include "core/matching/match.h"
#include "core/matching/search_group.h"

struct round_input {
    struct arena *arena;
    GArray *trips;
    GArray *groups;     /* the search groups whose searches are under way */
    GHashTable *cars;   /* of struct car, by driver id */
    size_t most_found;  /* the most empty cars that any one search found */
    json_t *unread_ids; /* the drivers whose plans have yet to be read from trip-svc */
};

/* The input lasts as long as the arena. */
struct round_input round_input_new(struct arena *arena);

/* These two read trip-svc's answers, and return false if they cannot. A plan is a car's list of
 * stops, with what is known of its driver. */
bool round_input_add_trips(struct round_input *input, json_t *page);
bool round_input_add_plans(struct round_input *input, json_t *plans);

/* The first writes the searches for the groups from `first` up to `end`. The second takes geo-svc's
 * results for the same groups, in the same order. */
json_t *round_input_searches(const struct round_input *input, size_t first, size_t end);
void round_input_add_candidates(struct round_input *input, size_t first, size_t end,
                                const json_t *results);

/* Returns the drivers whom trips name, as reserved for them or as holding them. */
json_t *round_input_named_drivers(const struct round_input *input);

/* Takes geo-svc's `positions` of those. The first adds their cars to the round, and the second
 * makes each a candidate of its trip. */
void round_input_add_positions(struct round_input *input, json_t *positions);
void round_input_add_named_candidates(struct round_input *input);

/* Returns the round to decide on, once everything has been added. */
struct round round_input_finish(const struct round_input *input, struct travel_model *travel);

/* Returns the car for a driver in one of geo-svc's answers, and adds it if it is new. */
struct car *round_input_car(struct round_input *input, const char *id, const json_t *driver);

static inline struct waiting_trip *round_input_trip(const struct round_input *input, size_t index)
{
    return &g_array_index(input->trips, struct waiting_trip, index);
}
