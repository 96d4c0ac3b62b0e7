/* Holds the reports of drivers whose offers and trips are not known, and asks trip-svc for those.
 *
 * To answer such a report would be to say "none", and to leave its fixes out of a trail. Its
 * position is stored all the same. */
#pragma once

#include "io/redis/redis.h"

/* Calls `retry` once the state may have come. A report that has waited too long in all, or finds
 * too many waiting, gets 503 instead, so that the phone sends it again. */
struct next await_state(struct request *request, request_step retry);

/* These drivers' states have been stored, which lets their reports go on in every copy. */
void wanted_remove(const char *const *drivers, size_t count);
