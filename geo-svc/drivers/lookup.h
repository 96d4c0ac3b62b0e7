/* Reads the records of particular drivers, wherever they are. */
#pragma once

#include "api/schema.h"
#include "core/drivers/record.h"
#include "io/request.h"

/* Takes a record for each driver. That of a driver who has no position is zeroed. */
typedef struct next (*records_step)(struct request *request, const struct record *records);

/* `drivers` is a list of ids, which must last as long as the request. */
struct next await_records(struct request *request, struct list drivers, records_step then);

/* Does the same by looking in every area, and also sets each record's `area`. It is for drivers
 * whose home may be lost or out of reach while their area is not. */
struct next await_records_anywhere(struct request *request, struct list drivers, records_step then);
