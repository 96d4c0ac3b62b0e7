/* How well each product was served, in recorded time, from the trips' own histories. */
#pragma once

#include "fleet/rider.h"

void quality_note(const struct ending *ending);

/* {ride, pool, delivery}, without those that nobody asked for. */
json_t *quality_json(void);
