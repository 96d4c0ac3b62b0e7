/* The map commands' calls to the copies of the daemons that hold maps. */
#pragma once

#include "base/settings.h"
#include "io/outbound/fetch.h"

extern const struct setting serving_settings[];

/* Posts to the first copy of map-svc that can be reached. The caller releases the reply's body. */
struct fetch_result serving_post(const char *path, const json_t *body);

/* Waits until every running copy serves the city's map with `member`, its "version" or its
 * "speeds_revision", at least at that revision. Returns the exit status. */
int serving_await(const char *city, const char *member, int64_t revision);
