/* Asks geo-svc where a driver is, for a step that is checked against their position. */
#pragma once

#include "io/request.h"

/* `evidence` belongs to the request, and goes into its command: {car: position}, {} if the driver
 * has none, or {car_unknown: true} if geo-svc could not say. */
typedef struct next (*car_step)(struct request *request, json_t *evidence);

/* Looks up the caller's position, in one call with the others of this loop turn. It never fails. */
struct next await_car(struct request *request, car_step then);
