/* An area as one of Redis's data types: how it is saved, loaded, measured and freed. */
#pragma once

#include "area.h"
#include "server.h"

extern struct type *area_type;

/* Returns false if Redis refuses the type. */
bool area_type_create(struct context *context);

/* Whether the bytes are one or more saved drivers, and nothing else. */
bool saved_drivers_are_valid(struct bytes saved);
void saved_drivers_restore(struct bytes saved, struct area *area);
