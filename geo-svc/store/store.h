/* Everything that geo-svc asks of Redis. redis/README.md describes the keys, and explains the words
 * used here: area, record, home, settled, and epoch.
 *
 * A function that takes `then` makes one call, or two in a row, and leaves the request's state as
 * it was. Its inputs must last until `then` runs. What it passes to `then` is valid only during
 * that step, unless its comment says that it is in the request's arena.
 *
 * Most calls go on without the shards of a cluster that are down, and mark the results that those
 * would have given. The ones that fail instead say so. */
#pragma once

#include "api/schema.h"
#include "core/search/results.h"
#include "core/trails/trail.h"
#include "io/request.h"
#include "store/results.h"

/* From now on, a server is used only if it has the right version of the module. */
void store_start(void);

/* Whether any of Redis answers, whether all of it does, and whether it is a cluster. */
bool store_is_up(void);
bool store_is_whole(void);
bool store_is_cluster(void);

/* Returns a new array with a name for each shard. A lone server counts as one shard. */
GPtrArray *store_shards(void);

/* These give a number for the connection that now carries an area or a shard, a driver's home, or
 * the filter of mentioned drivers. It is 0 while that is down. No number comes twice, so a change
 * means that the server may have been replaced. */
uint64_t store_connection(const char *area_or_shard);
uint64_t store_home_connection(const char *driver);
uint64_t store_filter_connection(void);

/* Takes a number for each item that was asked about, which is UNREACHED if its shard is down. */
typedef struct next (*numbers_step)(struct request *request, const int64_t *numbers);
typedef struct next (*homes_step)(struct request *request, const struct home *homes);
typedef struct next (*driver_step)(struct request *request, const struct driver_lookup *driver);

/* Location reports. */

enum { FIX_BATCH_MAX = 128 };

struct batched_fix {
    const char *area, *driver; /* the area is interned */
    const struct fix *fix;
    size_t number; /* the caller's, by which it knows the fix afterwards */
};

/* The newest fixes of some drivers, in any areas of one shard. */
struct fix_batch {
    struct next (*then)(struct request *request, const struct fix_outcome *outcomes);
    size_t count;
    struct batched_fix fixes[FIX_BATCH_MAX];
    uint16_t command_sizes[FIX_BATCH_MAX]; /* store_fixes() notes here how it has sent them */
};

/* Stores each fix that is not outranked, and files its driver in the right bucket. It brings each
 * area's fixes together, keeping their order, and gives the outcomes in that new order. It fails if
 * the shard is down. The request's state must begin with the struct fix_batch, which spares this
 * busiest of calls an allocation. */
struct next store_fixes(struct request *request);

/* Points a driver's home at `area`, provided that it names no area or still names `expected`, and
 * gives the home as it was before. `new_area`, unless it is NULL, joins the list of areas. */
struct next store_home_move(struct request *request, const char *driver, const char *area,
                            const char *expected, const char *new_area, driver_step then);

/* Reads a driver's home and when their last trips ran. If home is out of reach, the trips come from
 * the spare copy in `spare_area`, unless that is NULL. */
struct next store_driver_read(struct request *request, const char *driver, const char *spare_area,
                              driver_step then);

struct removal {
    const char *area, *driver;
    int64_t at_ms; /* the time of the fix that puts the driver elsewhere */
};

/* Takes each driver out of an area, unless the fix that is stored there outranks `at_ms`. The
 * number is then that fix's time, and otherwise 0. The removals need not outlast this call. */
struct next store_records_remove(struct request *request, const struct removal *removals,
                                 size_t count, numbers_step then);

/* Searches and other readings of records. */

/* One search in one area. */
struct area_search {
    const char *area; /* interned */
    struct search_results *results;

    bool is_done, is_unreached;
};

/* Begins up to SEARCHES_AT_ONCE_MAX searches, and adds what they find to their results, in `arena`.
 * Location reports wait in Redis behind them, so it may leave some undone, but it does at least one
 * in each area. It changes the order of the list. */
struct next store_searches_run(struct request *request, struct area_search **searches, size_t count,
                               int64_t fresh_since_ms, struct arena *arena, request_step then);

/* Reads each driver's record in the area that their home names. The records are in the arena, and
 * one that was not found is zeroed. */
struct next store_records_read(struct request *request, struct list drivers,
                               struct next (*then)(struct request *, struct record *records));

/* Looks for the drivers in each of a JSON array of areas. `found` holds a struct found_record for
 * each record that there is, area by area. */
struct next store_records_find(struct request *request, const json_t *areas, struct list drivers,
                               struct next (*then)(struct request *, const GArray *found));

typedef void (*record_visit)(struct request *request, const char *id, const struct record *record);

/* Visits about `slice` of an area's records. `cursor` is 0 to begin with, and `then` gets the next
 * one, or 0 at the end. A record may be visited twice. It fails if the shard is down. */
struct next store_area_scan(struct request *request, const char *area, int64_t cursor, int slice,
                            record_visit visit,
                            struct next (*then)(struct request *, int64_t cursor));

/* Drivers' states. trip-svc's states are announced, then written at home, and then applied. */

struct state_update {
    const char *driver;
    struct driver_state state;
    const char *work;
    struct list ended; /* of struct span: the driver's last trips, newest first */
    const char *area;  /* where the driver's record is thought to be, or NULL */
};

/* Adds the drivers to the filter of those whom trip-svc has mentioned, and notes their ended trips.
 * The one number is UNREACHED if the filter was out of reach. */
struct next store_states_announce(struct request *request, const struct state_update *updates,
                                  size_t count, numbers_step then);

/* Writes each state at home, unless a newer one is there. Of each home as it was before, `then`
 * gets only whether it was reached, whether it existed, and its interned area. */
struct next store_homes_update(struct request *request, const struct state_update *updates,
                               size_t count, homes_step then);

/* Copies each state into the driver's record in its `area`, unless a newer one is there. The number
 * is 1 if there is no such record or no area, and otherwise 0. Any record of these drivers in
 * another of `unsettle_in`, a JSON array of areas or NULL, is marked as unsettled. */
struct next store_states_apply(struct request *request, const struct state_update *updates,
                               size_t count, const json_t *unsettle_in, numbers_step then);

/* Does the same for drivers whose home is lost or out of reach. Their records stay unsettled, and
 * their ended trips are noted beside those. It fails if an area's shard is down. */
struct next store_states_apply_unsettled(struct request *request,
                                         const struct state_update *updates, size_t count,
                                         request_step then);

/* Asks trip-svc for the states of the first `new_count` drivers. The rest have been asked for
 * already. The number is 0 for each driver whose state has come since. */
struct next store_states_request(struct request *request, struct list drivers, size_t new_count,
                                 numbers_step then);

/* Tells every copy of geo-svc that these drivers' states have come. Nobody waits for the outcome.
 */
void store_states_delivered(const struct state_update *updates, size_t count);

/* From now on, calls `on_state` for each driver whose state any copy has stored. It gets NULL when
 * some may have been missed. */
void store_states_listen(void (*on_state)(const char *driver));

/* Homes. */

/* Reads one home into the arena. It fails if the shard is down. */
struct next store_home_read(struct request *request, const char *driver, homes_step then);

/* Gives a home its full life again. Nobody waits for the outcome. */
void store_home_renew(const char *driver);

/* Sets the results of each scan. A scan lists its next `slice` of homes only if the shard uses at
 * least `short_percent` of its memory. */
struct next store_homes_scan(struct request *request, struct home_scan *scans, size_t count,
                             int slice, int short_percent, request_step then);

struct next store_homes_delete(struct request *request, struct list drivers, request_step then);

/* These erase all that an area or a home holds of a driver, and fail if its shard is down. `area`
 * may be NULL or empty, and there is then nothing to do. */
struct next store_record_erase(struct request *request, const char *area, const char *driver,
                               request_step then);
struct next store_home_erase(struct request *request, const char *driver, request_step then);

/* Areas. */

/* Updates the shared list of areas from {area: whether it has drivers}, and gives the whole list as
 * a JSON array. */
struct next store_areas_exchange(struct request *request, json_t *areas,
                                 struct next (*then)(struct request *, const json_t *areas));

/* Goes through the next of `slices` parts of each of a JSON array of areas, and deletes the records
 * that last arrived before `oldest_ms`. The number is how many drivers the area still has. */
struct next store_areas_sweep(struct request *request, const json_t *areas, int64_t oldest_ms,
                              int64_t slices, numbers_step then);

/* Epochs. */

enum epoch_order {
    EPOCH_KEEP,
    EPOCH_RENEW, /* begin a new epoch, so that trip-svc sends every state again */
    EPOCH_DOUBT, /* do that, and distrust the stored states meanwhile */
};

struct epoch_query {
    const char *shard;
    enum epoch_order order;
};

/* How far trip-svc has got with resending the states. */
struct resend_progress {
    const char *epoch;     /* the names of the epochs that it knows of */
    int64_t first_version; /* of the states that it has sent since it learned of those */
    bool resent;           /* it has sent them all */
};

/* Reads each shard's epoch, and begins a new one if the shard has lost data or is ordered to.
 * `has_cities` says whether such a loss can have taken positions with it. `progress` is NULL unless
 * trip-svc is asking, and only then do the answers name wanted drivers. */
struct next store_epochs_read(struct request *request, const struct epoch_query *queries,
                              size_t count, bool has_cities, const struct resend_progress *progress,
                              struct next (*then)(struct request *, const struct epoch *epochs));

/* Outlooks. */

struct outlook_query {
    const char *city;
    const char *known_name; /* of the outlook that this copy holds, or NULL */
    int64_t revision;       /* of the city's settings */
    int64_t interval_ms;    /* from one of its outlooks to the next */
};

struct next store_outlooks_read(struct request *request, const struct outlook_query *queries,
                                size_t count,
                                struct next (*then)(struct request *, const struct outlook *));

/* Claims the making of each city's next outlook. The number is 1 if nobody else has claimed it in
 * this interval and under this revision, and otherwise 0. */
struct next store_outlooks_claim(struct request *request, const struct outlook_query *queries,
                                 size_t count, numbers_step then);

/* Stores a city's outlook under a new name. It fails if the shard is down. */
struct next store_outlook_write(struct request *request, const char *city, const char *text,
                                int64_t life_ms, request_step then);
