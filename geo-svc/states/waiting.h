/* Holds the reports of drivers whose offers and trips are not known, and asks trip-svc for those.
 *
 * Answering such a report would tell the driver that they have no work, and would leave its fixes
 * out of their trail. Its position is stored all the same. */
#pragma once

#include "io/request.h"

/* Calls `retry` once the caller's state may have come. `*until_ms` is 0 before a report's first
 * wait, which sets it to the deadline for all of its waits together. A report that passes that, or
 * finds too many others waiting, gets 503, so that the phone sends it again. */
struct next await_state(struct request *request, int64_t *until_ms, request_step retry);
