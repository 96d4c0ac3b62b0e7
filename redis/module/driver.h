/* One driver of an area: a single allocation, which both the table and a bucket point to. */
#pragma once

#include "core/drivers/record.h"

struct driver {
    struct driver *next; /* in the same slot of the table */
    struct cell *bucket; /* NULL unless the driver is available */
    char *work;          /* NULL if there is none */
    uint32_t hash;       /* of the id */
    uint32_t place;      /* among the bucket's members */
    char record[RECORD_SIZE];
    char id[];
};

/* Begins to fetch a driver, who may be NULL, into the processor's cache. */
static inline void driver_fetch(const struct driver *driver)
{
    if (!driver)
        return;
    __builtin_prefetch(driver);
    __builtin_prefetch(driver->id);
}
