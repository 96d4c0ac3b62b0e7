/* The waiters and cars of a round, put together from the other daemons' answers. */
#pragma once

#include "core/matching/match.h"
#include "core/matching/party.h"

enum { PAGE_SIZE = 500 };

struct lineup {
    struct arena *arena;
    GArray *waiters;
    GArray *parties;   /* whose searches are under way */
    GHashTable *cars;  /* by id */
    size_t most_found; /* empty cars, by any one search */
    json_t *sharers;   /* the ids of those that were found as having stops */
};

/* It lasts as long as the arena. */
struct lineup lineup_new(struct arena *arena);

/* Each of these returns false if the answer cannot be read. */
bool lineup_add_waiters(struct lineup *lineup, json_t *page);
bool lineup_add_plans(struct lineup *lineup, json_t *plans);

/* Once the waiters are in, and again once those parties have their candidates. */
void lineup_group_by_spot(struct lineup *lineup);
void lineup_group_rivals(struct lineup *lineup);

/* The searches for a run of the parties, and what they found, in the same order. */
json_t *lineup_searches(const struct lineup *lineup, size_t first, size_t end);
void lineup_add_candidates(struct lineup *lineup, size_t first, size_t end, const json_t *results);

/* Once everything has been added. */
struct round lineup_round(const struct lineup *lineup, struct travel_model *travel);

/* The question for a queue that some waiter has yet to be served from, or NULL. Its drivers then go
 * to its waiters, both in their order. */
json_t *lineup_next_queue(const struct lineup *lineup);
void lineup_add_queue(struct lineup *lineup, const json_t *asked, const json_t *drivers);
