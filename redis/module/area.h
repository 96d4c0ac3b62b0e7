/* An area's drivers, which are the value of one key, and the rules by which their records change.
 * The callers have checked every input. */
#pragma once

#include "buckets.h"
#include "core/drivers/wire.h"
#include "table.h"

struct area {
    struct table table;
    struct buckets buckets;
    size_t driver_bytes;
    uint64_t sweep_cursor;
};

struct area *area_new(void);

/* Redis may call this on another thread. */
void area_free(struct area *area);
size_t area_bytes(const struct area *area);

/* Returns NULL if there is no such driver, or no area. */
struct driver *area_find(const struct area *area, const char *id);

struct report {
    struct area *area;
    const char *id, *fix;
    int64_t now_ms;

    /* These are set by reports_store(). The outcome's work lasts until the driver next changes. */
    uint32_t hash;
    struct fix_outcome outcome;
};

/* Stores each fix that is not outranked, in order. A driver who is new gets an empty state. */
void reports_store(struct report *reports, size_t count);

/* Takes a packed state and its work, unless the driver has a newer state. */
void area_update(struct area *area, struct driver *driver, const char *state, const char *work);

/* Adds a driver as they were saved, in the place of any who has the same id. */
void area_restore(struct area *area, const struct saved_driver *saved);
void area_remove(struct area *area, struct driver *driver);

void driver_unsettle(struct driver *driver);
