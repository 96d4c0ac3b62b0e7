/* What to ask geo-svc for on behalf of one waiting trip. */
#pragma once

#include "core/matching/waiting_trip.h"

enum { TRIP_SEARCHES_MAX = 2 };

/* Fills in the trip's present searches, and returns their number. At first there is one for empty
 * cars, and for a pooled ride or a delivery a second, for cars that it could share. The searches
 * point into the trip. */
size_t waiting_trip_searches(const struct waiting_trip *trip,
                             struct search_terms searches[static TRIP_SEARCHES_MAX]);

/* Before costing: whether a car that is finishing a ride might come sooner than its empty
 * candidates. If so, its next search looks for those. */
bool waiting_trip_seek_finishing(struct waiting_trip *trip);

/* After costing: whether its candidates are so far by road that a sooner car may lie beyond them,
 * or the nearest do not want it. If so, its next search looks further. */
bool waiting_trip_deepen_search(struct waiting_trip *trip);
