/* The routes by which trip-svc has a stretch of a driver's trail measured. */
#pragma once

#include "io/http/router.h"

extern const struct schema span_schema;
struct next trail_post(struct request *request, const void *input);

/* Gives the driver's fixes that this copy has not stored yet. trip-svc gathers them from every
 * copy, and passes them on to trail_post(). */
struct next trail_held_post(struct request *request, const void *input);
