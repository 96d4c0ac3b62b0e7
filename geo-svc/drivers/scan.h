/* Goes through all of an area's fresh drivers, a slice at a time. */
#pragma once

#include "core/drivers/record.h"
#include "io/request.h"

typedef void (*scan_visit)(struct request *request, const char *id, const struct record *record);

/* What a visit puts in the request's arena does not last. It fails if the area's shard is down, and
 * by its end epoch_lacks_drivers() knows of any loss that it has met. */
struct next await_area_scan(struct request *request, const char *area, scan_visit visit,
                            request_step then);
