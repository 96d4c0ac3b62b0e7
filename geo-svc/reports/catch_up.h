/* Lets the fixes that drivers have already sent on their links be stored, before their positions or
 * trails are read.
 *
 * A fix on a link gets no reply for the app to wait for. So an app may send its last fix and
 * complete the trip straight away, and that call would overtake the fix while the loop gathers. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

/* Unless a driver has a link to this copy with fixes under way, each of these runs `then` at once.
 * The ids must last as long as the request. */

/* It waits only a moment, since the other drivers in the list wait too, and then goes on
 * regardless. */
struct next await_positions_caught_up(struct request *request, struct list drivers,
                                      request_step then);

/* It fails rather than go on without the fixes, so that a fare is left pending and is not short. */
struct next await_trail_caught_up(struct request *request, const char *const *driver,
                                  request_step then);
