/* Parties: waiters who need the same kind of car, and share their searches for one.
 *
 * A search for each member of a crowd would find the same few cars every time. So a round searches
 * twice: once for each spot, and then further for those who turn out to be rivals for too few cars.
 */
#pragma once

#include "core/matching/waiter.h"

struct party {
    GPtrArray *members; /* oldest first */
    size_t rivals;      /* in a further search: all who want the same cars, in any party */
    int64_t extra_cars; /* and how many cars they want between them */
};

/* Each of these gives an array of parties, which lasts as long as the arena. */

/* For the first search. Outside a crowd, each waiter is a party of one. */
GArray *parties_by_spot(struct waiter *waiters, size_t count, struct arena *arena);

/* For the further search. `car_count` is above every candidate's index. */
GArray *parties_of_rivals(struct waiter *waiters, size_t count, size_t car_count,
                          struct arena *arena);

/* As waiter_searches(), for all the members at once. A further search is for empty cars only. */
size_t party_searches(const struct party *party,
                      struct search_terms searches[static WAITER_SEARCHES_MAX]);

/* Adds to each member's candidates from the cars that one of those searches found. */
void party_deal(const struct party *party, size_t search, const GPtrArray *cars,
                struct arena *arena);
