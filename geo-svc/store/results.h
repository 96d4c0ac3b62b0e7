/* What the functions of store/store.h give back. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "api/schema.h"
#include "core/drivers/wire.h"
#include "core/trails/trail.h"

/* Stands for a number that a shard which is down could not give. */
enum { UNREACHED = -1 };

struct home {
    bool is_unreached;
    bool exists;               /* and can be read */
    const char *area;          /* empty until the driver has reported */
    struct driver_state state; /* its version is 0 unless trip-svc sent it */
    const char *work;
};

/* What Redis knows of a driver besides their record. The home's texts are in the arena. */
struct driver_lookup {
    struct home home;
    bool is_unmentioned; /* the filter is complete, and trip-svc has never sent their state */
    bool knows_ended;
    struct span ended[ENDED_SPANS_MAX];
    size_t ended_count;
};

struct found_record {
    size_t index;         /* of the driver among those who were looked for */
    struct record record; /* with its `area` */
};

/* A pass over one shard's homes. */
struct home_scan {
    const char *shard;
    const char *cursor; /* NULL at the start and at the end of a pass; the next is in the arena */
    bool cleans;        /* it deletes what earlier versions of Flagfall have left */

    bool is_unreached;
    int64_t memory_percent;
    struct list drivers; /* of ids, in the arena */
};

struct epoch {
    const char *name;       /* NULL if the shard is down */
    int64_t believed_from;  /* the least version of a state that is sure to be current */
    int64_t refilled_at_ms; /* when its last loss of data was made good; huge until then */
    json_t *wanted;         /* the drivers whose reports wait for their states; in the arena */
};

struct outlook {
    const char *name; /* NULL if the city has none */
    const char *text; /* NULL if it is the one that the caller knows */
};
