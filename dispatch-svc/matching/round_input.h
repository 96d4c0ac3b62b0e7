/* The trips and cars of one matching round, put together from the other daemons' answers. */
#pragma once

#include "core/matching/match.h"
#include "core/matching/search_group.h"

/* A car that some search has found. Every candidate's `car` points at one of these. */
struct round_car {
    struct car car;
    int product;    /* of its stops, if it has any */
    bool has_stops; /* according to geo-svc; it is then listed in `busy_car_ids` */
};

struct round_input {
    struct arena *arena;
    GArray *trips;
    GArray *groups;       /* the search groups whose searches are under way */
    GHashTable *cars;     /* of struct round_car, by driver id */
    size_t most_found;    /* the most empty cars that any one search found */
    json_t *busy_car_ids; /* the cars whose stops must be read from trip-svc */
};

/* The input lasts as long as the arena. */
struct round_input round_input_new(struct arena *arena);

/* These two read trip-svc's answers, and return false if they cannot. A plan is a shared car's list
 * of stops, with its capacity and version. */
bool round_input_add_trips(struct round_input *input, json_t *page);
bool round_input_add_plans(struct round_input *input, json_t *plans);

/* These two replace `groups`: the first when all the trips have been added, and the second when the
 * first search has given them candidates. */
void round_input_group_by_cell(struct round_input *input);
void round_input_group_rivals(struct round_input *input);

/* The same, for the deeper search that may follow a decision. */
void round_input_group_to_deepen(struct round_input *input);

/* The first writes the searches for the groups from `first` up to `end`. The second takes geo-svc's
 * results for the same groups, in the same order. */
json_t *round_input_searches(const struct round_input *input, size_t first, size_t end);
void round_input_add_candidates(struct round_input *input, size_t first, size_t end,
                                const json_t *results);

/* Returns the round to decide on, once everything has been added. */
struct round round_input_finish(const struct round_input *input, struct travel_model *travel);

/* Returns the car for one of the drivers in geo-svc's answers, and adds it if it is new. */
struct round_car *round_input_car(struct round_input *input, const json_t *driver);

static inline struct waiting_trip *round_input_trip(const struct round_input *input, size_t index)
{
    return &g_array_index(input->trips, struct waiting_trip, index);
}
