/* Goes through all of an area's drivers who are reporting, a slice at a time. */
#pragma once

#include "store/store.h"

/* Whatever a visit puts in the request's arena is freed after its slice. The scan fails if the
 * area's shard is down. By the time that `then` runs, epoch_lacks_drivers() knows of any loss of
 * data during the scan. */
struct next await_area_scan(struct request *request, const char *area, record_visit visit,
                            request_step then);
