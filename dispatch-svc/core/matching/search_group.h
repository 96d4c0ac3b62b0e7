/* Groups of waiting trips that need the same kind of car and share one search for it.
 *
 * If each member of a crowd searched alone, all would find the same few cars, and most would go
 * unserved. So a round searches twice. The first search is shared by the trips in one cell. The
 * further search is for rivals: trips that turn out to want the same cars, and too few of them. */
#pragma once

#include "core/matching/trip_searches.h"

struct search_group {
    GPtrArray *members; /* of struct waiting_trip, oldest first */
    /* In a further search, the number of trips that want the same cars, in this group or another.
     * It is 0 in the first search. */
    size_t rivals;
    int64_t extra_cars; /* how many cars those rivals need between them */
};

/* The next four functions return an array of struct search_group that lasts as long as the arena.
 */

/* Groups trips for the first search. Outside a crowd, each trip is a group of one. */
GArray *search_groups_by_cell(struct waiting_trip *trips, size_t count, struct arena *arena);

/* Groups the rivals for the further search, and leaves out all other trips. Every candidate's index
 * is below `car_count`. */
GArray *search_groups_of_rivals(struct waiting_trip *trips, size_t count, size_t car_count,
                                struct arena *arena);

/* Groups the trips that should look for a car that is finishing a ride. */
GArray *search_groups_to_seek_finishing(struct waiting_trip *trips, size_t count,
                                        struct arena *arena);

/* Gives a group of its own to each of the oldest trips that need a deeper search. */
GArray *search_groups_to_deepen(struct waiting_trip *trips, size_t count, struct arena *arena);

/* Like waiting_trip_searches(), for all the members at once. A further search is for empty cars
 * only. */
size_t search_group_searches(const struct search_group *group,
                             struct search_terms searches[static TRIP_SEARCHES_MAX]);

/* Takes the cars that the group's search number `search` found, and adds to each member's
 * candidates those that suit it. */
void search_group_add_candidates(const struct search_group *group, size_t search,
                                 const GPtrArray *cars, struct arena *arena);
