/* An area's available drivers, filed by geohash.
 *
 * A cell is a prefix of a geohash, two bits longer than its parent's, so it has up to four parts. A
 * cell that is not split is a bucket, and lists its drivers. Buckets split as they fill and join as
 * they empty, so a search reads about as many drivers downtown as it does in a suburb. */
#pragma once

#include "core/search/search.h"
#include "driver.h"

enum { CELL_PARTS = 4, BUCKET_FULL = 64, FETCHED_AT_ONCE = 32 };

/* What a search needs to rule a driver out without reading their record. */
struct member {
    struct packed_point point;
    uint64_t traits;
    struct driver *driver;
};

/* It fills one line of the processor's cache. */
struct cell {
    uint64_t bits : 34;
    uint64_t count : 30; /* of the drivers in it, those in its parts included */
    uint64_t depth : 8;  /* how many pairs of bits it has */
    uint64_t is_split : 1;
    /* These let a search pass over the cell. No driver in it has a fix that stays fresh for longer
     * than one of this time, or a trait that is not here. */
    int64_t freshest_ms : 55;
    uint64_t traits;
    union {
        struct {
            struct member *members;
            size_t room;
        };
        struct cell *parts[CELL_PARTS]; /* NULL where there is nobody */
    };
    struct cell *parent;
};

/* When zeroed it is empty and ready. */
struct buckets {
    struct cell *world;
    size_t bytes;
};

/* Frees the cells, but not the drivers. */
void buckets_clear(struct buckets *buckets);

/* Files a driver where their record now says, or nowhere if it says that they are not available. */
void buckets_refile(struct buckets *buckets, struct driver *driver);

/* Does the same more cheaply when only the fix has changed. */
void buckets_move(struct buckets *buckets, struct driver *driver, const struct fix *fix);

/* Fetches into the cache what moving these drivers to these packed fixes will touch. It takes up to
 * FETCHED_AT_ONCE, and passes over any that is NULL. */
void buckets_fetch(const struct driver *const *drivers, const char *const *fixes, size_t count);

void buckets_remove(struct buckets *buckets, struct driver *driver);

/* Shows the search every driver who may be among its results. Returns how many drivers were in the
 * buckets that it read. */
size_t buckets_search(const struct buckets *buckets, struct search *search);
