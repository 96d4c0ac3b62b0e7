/* Each city's outlook, which dispatch-svc draws up: {at, window_s, cells, advice}. `cells` is
 * {geohash: {drivers, requests, surge, pressure}}, and `advice` is {driver: point}. */
#pragma once

#include <jansson.h>

#include "base/point.h"

/* `area` is interned. NULL if it has none. Valid until the loop's next turn. */
const json_t *snapshot_of(const char *area);

/* The outlook may be NULL. Then there is no advice, and the surge is 1. */
const json_t *snapshot_advice(const json_t *outlook, const char *driver);
double snapshot_surge(const json_t *outlook, struct point point);
