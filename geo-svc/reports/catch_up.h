/* Lets the fixes that drivers have already sent on their links be stored, before their positions or
 * trails are read.
 *
 * A fix on a link gets no reply for the app to wait for. So an app may send its last fix and
 * complete the trip straight away, and that call would overtake the fix while the loop gathers. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

/* `drivers` is a list of ids, which must last as long as the request. Unless one of them has a link
 * to this copy with fixes under way, `then` runs at once. */
struct next await_caught_up(struct request *request, struct list drivers, request_step then);
