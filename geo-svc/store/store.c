/* The one file of geo-svc that spells Redis's keys, builds its commands and calls its scripts and
 * its module. The sections follow those of store.h. */
#include "store/store.h"

#include "api/domain/city.h"
#include "base/clock.h"
#include "core/drivers/filter.h"
#include "store/replies.h"

#define AREAS_KEY "geo:areas"
#define FILTER_KEY "geo:mentioned{0}"
#define NEWS_CHANNEL "geo:news"

enum {
    HOME_LIFE_S = 7 * 24 * 3600,  /* from the driver's last report */
    UNVISITED_HOME_LIFE_S = 3600, /* of a home that a state has made, until the driver reports */
    WANTED_LIFE_MS = 10 * 1000,
    WANTED_PER_POLL = 200,
};

/* Keys. Each of these functions adds one as the command's next argument. */

static void key_add(struct redis_call *call, const char *start, const char *tag, const char *end,
                    const char *part)
{
    char key[32 + CITY_ID_MAX + PERSON_ID_MAX];
    redis_bytes(call, key, stpcpy(stpcpy(stpcpy(stpcpy(key, start), tag), end), part) - key);
}

static void area_key(struct redis_call *call, const char *area, const char *part)
{
    key_add(call, "geo:{", area, "}:", part);
}

static void home_key(struct redis_call *call, const char *driver)
{
    key_add(call, HOME_KEY_START, driver, "}", "");
}

/* With a `spare_area`, it is the key beside the driver's record, for when home is out of reach. */
static void ended_key(struct redis_call *call, const char *driver, const char *spare_area)
{
    if (spare_area)
        key_add(call, "geo:spare-ended:{", spare_area, "}:", driver);
    else
        key_add(call, "geo:ended:{", driver, "}", "");
}

static void shard_key(struct redis_call *call, const char *name, const char *shard)
{
    key_add(call, "geo:", name, shard, "");
}

/* Commands that several calls share. */

/* Starts one of the module's commands. */
static void area_command(struct redis_call *call, const char *name, const char *area)
{
    redis_command(call, name);
    area_key(call, area, "buckets");
}

static void home_command(struct redis_call *call, const char *name, const char *driver)
{
    redis_command(call, name);
    home_key(call, driver);
}

static void state_add(struct redis_call *call, const struct driver_state *state)
{
    char packed[STATE_SIZE];
    state_pack(state, packed);
    redis_bytes(call, packed, sizeof packed);
}

static const char *id_at(struct list drivers, size_t index)
{
    return ((const char **)drivers.items)[index];
}

static void ids_add(struct redis_call *call, struct list drivers)
{
    for (size_t i = 0; i < drivers.count; i++)
        redis_text(call, id_at(drivers, i));
}

/* The module takes a list of ids end to end, in one argument. */
static size_t ids_size(struct list drivers)
{
    size_t size = 0;
    for (size_t i = 0; i < drivers.count; i++)
        size += text_size(id_at(drivers, i));
    return size;
}

static void ids_put(char *at, struct list drivers)
{
    for (size_t i = 0; i < drivers.count; i++)
        at = text_put(at, id_at(drivers, i));
}

static void ids_pack(struct redis_call *call, struct list drivers)
{
    ids_put(redis_room(call, ids_size(drivers)), drivers);
}

static void id_pack(struct redis_call *call, const char *driver)
{
    redis_bytes(call, driver, text_size(driver));
}

static const char *area_named(const json_t *areas, size_t index)
{
    return json_string_value(json_array_get(areas, index));
}

static void filter_add(struct redis_call *call, const struct state_update *updates, size_t count)
{
    redis_script(call, "geo/filter_add.lua", 1);
    redis_text(call, FILTER_KEY);
    for (size_t i = 0; i < count; i++)
        for (int which = 0; which < FILTER_BITS_PER_DRIVER; which++)
            redis_integer(call, filter_bit(updates[i].driver, which));
}

static void filter_read(struct redis_call *call, const char *driver)
{
    redis_command(call, "BITFIELD_RO");
    redis_text(call, FILTER_KEY);
    for (int which = -1; which < FILTER_BITS_PER_DRIVER; which++) {
        redis_text(call, "GET");
        redis_text(call, "u1");
        redis_integer(call, which < 0 ? FILTER_COMPLETE_BIT : filter_bit(driver, which));
    }
}

/* Waiting for a reply. */

/* A call that is out. It stands in for the request's state until the reply has been decoded. */
struct pending {
    union {
        request_step done;
        numbers_step numbers;
        homes_step homes;
        driver_step driver;
        struct next (*records)(struct request *, struct record *);
        struct next (*found)(struct request *, const GArray *);
        struct next (*cursor)(struct request *, int64_t);
        struct next (*areas)(struct request *, const json_t *);
        struct next (*epochs)(struct request *, const struct epoch *);
        struct next (*outlooks)(struct request *, const struct outlook *);
    } then;
    struct list items; /* what was asked about */
    const json_t *areas;
    record_visit visit;
    struct arena *arena;

    void *state;
    failure_step on_failure;
};

/* Gives the request its own state back. */
static const struct pending *pending_end(struct request *request)
{
    const struct pending *pending = request->state;
    request->state = pending->state;
    return pending;
}

static struct next pending_on_failure(struct request *request, enum problem problem)
{
    return pending_end(request)->on_failure(request, problem);
}

static struct next await_reply(struct request *request, struct redis_call *call, redis_step decode,
                               struct pending pending)
{
    pending.state = request->state;
    pending.on_failure = request->on_failure;
    request->on_failure = request->on_failure ? pending_on_failure : NULL;
    request->state =
        memcpy(ARENA_NEW(&request->arena, struct pending, 1), &pending, sizeof pending);
    return await_redis(call, decode);
}

static struct next on_done(struct request *request, const redis_value *replies)
{
    return pending_end(request)->then.done(request);
}

static struct next await_done(struct request *request, struct redis_call *call, request_step then)
{
    return await_reply(request, call, on_done, (struct pending){ { .done = then } });
}

static struct next on_numbers(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    int64_t *numbers = ARENA_NEW(&request->arena, int64_t, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        numbers[i] = number_decode(replies[i]);
    return pending->then.numbers(request, numbers);
}

/* Gives `then` the replies of the call's first `count` commands. */
static struct next await_numbers(struct request *request, struct redis_call *call, size_t count,
                                 numbers_step then)
{
    return await_reply(request, call, on_numbers,
                       (struct pending){ { .numbers = then }, { NULL, count } });
}

/* Shards and connections. */

void store_start(void)
{
    static const struct redis_module module = { "flagfall-buckets.so", "FLAGFALL.VERSION",
                                                WIRE_VERSION };
    redis_require(&module);
}

bool store_is_up(void)
{
    return redis_is_up();
}

bool store_is_whole(void)
{
    return redis_is_whole();
}

bool store_is_cluster(void)
{
    return redis_has_shards();
}

GPtrArray *store_shards(void)
{
    return redis_shard_tags();
}

uint64_t store_connection(const char *area_or_shard)
{
    return redis_connection_of(area_or_shard);
}

uint64_t store_home_connection(const char *driver)
{
    char key[32 + PERSON_ID_MAX];
    stpcpy(stpcpy(stpcpy(key, HOME_KEY_START), driver), "}");
    return redis_connection_of(key);
}

uint64_t store_filter_connection(void)
{
    return redis_connection_of(FILTER_KEY);
}

/* Location reports. */

/* Moves the items that have the same area as the first up behind it, keeping their order and that
 * of the rest, and returns how many they are. */
static size_t fixes_gather(struct batched_fix *fixes, size_t count)
{
    size_t gathered = 1;
    for (size_t i = 1; i < count; i++) {
        if (fixes[i].area != fixes->area)
            continue;
        struct batched_fix fix = fixes[i];
        memmove(fixes + gathered + 1, fixes + gathered, (i - gathered) * sizeof fix);
        fixes[gathered++] = fix;
    }
    return gathered;
}

static struct next on_fixes_stored(struct request *request, const redis_value *replies)
{
    const struct fix_batch *batch = request->state;
    struct fix_outcome outcomes[FIX_BATCH_MAX];
    for (size_t done = 0, i = 0; done < batch->count; done += batch->command_sizes[i++])
        fix_outcomes_decode(replies[i], outcomes + done, batch->command_sizes[i]);
    return batch->then(request, outcomes);
}

static void area_fixes_add(struct redis_call *call, const struct batched_fix *fixes, size_t count,
                           int64_t now_ms)
{
    char packed[BATCH_HEAD_SIZE + FIX_BATCH_MAX * REPORT_SIZE_MAX];
    char *end = batch_head_put(packed, now_ms);
    for (size_t i = 0; i < count; i++)
        end = report_put(end, fixes[i].fix, fixes[i].driver);
    area_key(call, fixes->area, "buckets");
    redis_bytes(call, packed, end - packed);
}

/* A lone server takes all the areas in one command. A cluster refuses a command whose keys are in
 * several slots, so there each area has its own. */
struct next store_fixes(struct request *request)
{
    struct fix_batch *batch = request->state;
    struct redis_call *call = redis_call_new(request);
    bool is_cluster = store_is_cluster();
    int64_t now_ms = clock_wall_ms();
    size_t commands = 0;
    for (size_t done = 0, count = 0; done < batch->count; done += count) {
        if (done == 0 || is_cluster) {
            redis_command(call, "FLAGFALL.REPORT");
            batch->command_sizes[commands++] = 0;
        }
        count = fixes_gather(batch->fixes + done, batch->count - done);
        area_fixes_add(call, batch->fixes + done, count, now_ms);
        batch->command_sizes[commands - 1] += count;
    }
    return await_redis(call, on_fixes_stored);
}

static struct next on_home_moved(struct request *request, const redis_value *replies)
{
    struct driver_lookup driver = { home_decode(replies[0], &request->arena),
                                    filter_lacks_driver(replies[1]) };
    return pending_end(request)->then.driver(request, &driver);
}

struct next store_home_move(struct request *request, const char *driver, const char *area,
                            const char *expected, const char *new_area, driver_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    redis_script(call, "geo/home_move.lua", 1);
    home_key(call, driver);
    redis_text(call, area);
    redis_text(call, expected);
    state_add(call, &default_state);
    redis_integer(call, HOME_LIFE_S);
    filter_read(call, driver);
    if (new_area) {
        redis_command(call, "SADD");
        redis_text(call, AREAS_KEY);
        redis_text(call, new_area);
    }
    return await_reply(request, call, on_home_moved, (struct pending){ { .driver = then } });
}

static struct next on_driver_read(struct request *request, const redis_value *replies)
{
    enum { HOME, ENDED, FILTER, SPARE_ENDED };
    const struct pending *pending = pending_end(request);
    struct driver_lookup driver = { home_decode(replies[ENDED] ? replies[HOME] : NULL,
                                                &request->arena),
                                    filter_lacks_driver(replies[FILTER]) };
    redis_value spare = pending->items.count > 0 ? replies[SPARE_ENDED] : NULL;
    redis_value ended = driver.home.is_unreached ? spare : replies[ENDED];
    driver.knows_ended = ended != NULL;
    driver.ended_count = spans_parse(value_text(ended), driver.ended);
    return pending->then.driver(request, &driver);
}

/* Ended trips are written before the home, so they are read after it. Whoever sees a state then
 * also sees the end of the trip before it. */
struct next store_driver_read(struct request *request, const char *driver, const char *spare_area,
                              driver_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    home_command(call, "GET", driver);
    redis_command(call, "GET");
    ended_key(call, driver, NULL);
    filter_read(call, driver);
    if (spare_area) {
        redis_command(call, "GET");
        ended_key(call, driver, spare_area);
    }
    return await_reply(request, call, on_driver_read,
                       (struct pending){ { .driver = then }, { NULL, spare_area != NULL } });
}

struct next store_records_remove(struct request *request, const struct removal *removals,
                                 size_t count, numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        area_command(call, "FLAGFALL.LEAVE", removals[i].area);
        redis_text(call, removals[i].driver);
        redis_integer(call, clock_wall_ms());
        redis_integer(call, removals[i].at_ms);
    }
    return await_numbers(request, call, count, then);
}

/* Searches and other readings of records. */

static int id_compare(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void terms_add(struct redis_call *call, const struct search_terms *terms)
{
    struct list excluded = terms->excluded;
    g_autofree void *sorted = g_memdup2(excluded.items, excluded.count * sizeof(const char *));
    if (sorted)
        qsort(excluded.items = sorted, excluded.count, sizeof(const char *), id_compare);
    ids_put(terms_head_put(redis_room(call, TERMS_HEAD_SIZE + ids_size(excluded)), terms),
            excluded);
}

static int search_compare_areas(const void *one, const void *other)
{
    const struct area_search *first = *(struct area_search *const *)one;
    const struct area_search *second = *(struct area_search *const *)other;
    return strcmp(first->area, second->area);
}

/* Each area's reply has the results of as many of its searches as were done, from the first on. */
static struct next on_searches_run(struct request *request, const redis_value *replies)
{
    const struct pending *pending = request->state;
    struct area_search **searches = pending->items.items;
    for (size_t i = 0, place = 0; i < pending->items.count; i++, place++) {
        if (i > 0 && searches[i]->area != searches[i - 1]->area) {
            replies++;
            place = 0;
        }
        searches[i]->is_unreached = !*replies;
        searches[i]->is_done = !*replies || place < value_count(*replies);
        if (place < value_count(*replies))
            results_add(searches[i]->results, bytes_decode(value_item(*replies, place)),
                        pending->arena);
    }
    return on_done(request, NULL);
}

struct next store_searches_run(struct request *request, struct area_search **searches, size_t count,
                               int64_t fresh_since_ms, struct arena *arena, request_step then)
{
    qsort(searches, count, sizeof(struct area_search *), search_compare_areas);
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || searches[i]->area != searches[i - 1]->area) {
            area_command(call, "FLAGFALL.SEARCH", searches[i]->area);
            redis_integer(call, fresh_since_ms);
        }
        terms_add(call, searches[i]->results->terms);
    }
    return await_reply(request, call, on_searches_run,
                       (struct pending){ { .done = then }, { searches, count }, .arena = arena });
}

static struct next on_records(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    struct record *records = ARENA_NEW(&request->arena, struct record, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        record_decode(replies[i] ? value_item(replies[i], 0) : NULL, &records[i]);
    return pending->then.records(request, records);
}

static struct next on_records_homes(struct request *request, const redis_value *homes)
{
    struct list drivers = ((const struct pending *)request->state)->items;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < drivers.count; i++) {
        area_command(call, "FLAGFALL.READ", home_decode(homes[i], &request->arena).area);
        id_pack(call, id_at(drivers, i));
    }
    return await_redis(call, on_records);
}

struct next store_records_read(struct request *request, struct list drivers,
                               struct next (*then)(struct request *, struct record *records))
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < drivers.count; i++)
        home_command(call, "GET", id_at(drivers, i));
    return await_reply(request, call, on_records_homes,
                       (struct pending){ { .records = then }, drivers });
}

static struct next on_records_found(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct found_record));
    for (size_t area = 0; area < json_array_size(pending->areas); area++)
        for (size_t i = 0; i < value_count(replies[area]); i++) {
            struct found_record found = { i, { .area = area_named(pending->areas, area) } };
            if (record_decode(value_item(replies[area], i), &found.record))
                g_array_append_val(all, found);
        }
    return pending->then.found(request, all);
}

struct next store_records_find(struct request *request, const json_t *areas, struct list drivers,
                               struct next (*then)(struct request *, const GArray *found))
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < json_array_size(areas); i++) {
        area_command(call, "FLAGFALL.READ", area_named(areas, i));
        ids_pack(call, drivers);
    }
    return await_reply(request, call, on_records_found,
                       (struct pending){ { .found = then }, .areas = areas });
}

static struct next on_area_scanned(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    struct bytes drivers = bytes_decode(value_item(replies[0], 1));
    for (struct saved_driver driver; saved_driver_take(&drivers, &driver);) {
        struct record record;
        record_unpack(driver.record, RECORD_SIZE, &record);
        pending->visit(request, driver.id, &record);
    }
    return pending->then.cursor(request, value_integer(value_item(replies[0], 0)));
}

struct next store_area_scan(struct request *request, const char *area, int64_t cursor, int slice,
                            record_visit visit,
                            struct next (*then)(struct request *, int64_t cursor))
{
    struct redis_call *call = redis_call_new(request);
    area_command(call, "FLAGFALL.SCAN", area);
    redis_integer(call, cursor);
    redis_integer(call, slice);
    return await_reply(request, call, on_area_scanned,
                       (struct pending){ { .cursor = then }, .visit = visit });
}

/* Drivers' states. */

/* The note lasts for as long as a late backlog may still join the last trip's trail. */
static void ended_write(struct redis_call *call, const struct state_update *update,
                        const char *spare_area)
{
    if (update->ended.count == 0)
        return;
    const struct span *spans = update->ended.items;
    g_autofree char *text = spans_format(spans, update->ended.count);
    redis_script(call, "geo/ended_write.lua", 1);
    ended_key(call, update->driver, spare_area);
    redis_text(call, text);
    redis_integer(call, spans[0].to_ms + TRAIL_BACKLOG_MS);
}

struct next store_states_announce(struct request *request, const struct state_update *updates,
                                  size_t count, numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    filter_add(call, updates, count);
    for (size_t i = 0; i < count; i++)
        ended_write(call, &updates[i], NULL);
    return await_numbers(request, call, 1, then);
}

static struct next on_homes_updated(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    struct home *homes = ARENA_NEW(&request->arena, struct home, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        homes[i] = home_update_decode(replies[i]);
    return pending->then.homes(request, homes);
}

struct next store_homes_update(struct request *request, const struct state_update *updates,
                               size_t count, homes_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        redis_script(call, "geo/home_update.lua", 1);
        home_key(call, updates[i].driver);
        state_add(call, &updates[i].state);
        redis_text(call, updates[i].work);
        redis_integer(call, UNVISITED_HOME_LIFE_S);
        redis_integer(call, STATE_VERSION_OFFSET);
        redis_integer(call, TIME_SIZE);
    }
    return await_reply(request, call, on_homes_updated,
                       (struct pending){ { .homes = then }, { NULL, count } });
}

static void record_update(struct redis_call *call, const struct state_update *update)
{
    area_command(call, "FLAGFALL.UPDATE", update->area);
    redis_text(call, update->driver);
    state_add(call, &update->state);
    redis_text(call, update->work);
}

/* Leaves out the drivers whose records are meant to be in the area. */
static void records_unsettle(struct redis_call *call, const char *area,
                             const struct state_update *updates, size_t count)
{
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (g_strcmp0(updates[i].area, area) != 0)
            g_ptr_array_add(strays, (char *)updates[i].driver);
    area_command(call, "FLAGFALL.UNSETTLE", area);
    ids_pack(call, (struct list){ strays->pdata, strays->len });
}

static struct next on_states_applied(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    const struct state_update *updates = pending->items.items;
    int64_t *absences = ARENA_NEW(&request->arena, int64_t, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        absences[i] = updates[i].area ? number_decode(*replies++) : 1;
    return pending->then.numbers(request, absences);
}

struct next store_states_apply(struct request *request, const struct state_update *updates,
                               size_t count, const json_t *unsettle_in, numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++)
        if (updates[i].area)
            record_update(call, &updates[i]);
    for (size_t area = 0; area < json_array_size(unsettle_in); area++)
        records_unsettle(call, area_named(unsettle_in, area), updates, count);
    return await_reply(request, call, on_states_applied,
                       (struct pending){ { .numbers = then }, { (void *)updates, count } });
}

struct next store_states_apply_unsettled(struct request *request,
                                         const struct state_update *updates, size_t count,
                                         request_step then)
{
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < count; i++) {
        struct state_update update = updates[i];
        if (!update.area)
            continue;
        update.state.flags &= ~DRIVER_SETTLED;
        ended_write(call, &update, update.area);
        record_update(call, &update);
    }
    return await_done(request, call, then);
}

static const char *shard_that_is_up(void)
{
    g_autoptr(GPtrArray) shards = store_shards();
    for (unsigned i = 0; i < shards->len; i++)
        if (store_connection(shards->pdata[i]))
            return g_intern_string(shards->pdata[i]);
    return "";
}

static struct next on_states_requested(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    int64_t *wanted = ARENA_NEW(&request->arena, int64_t, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        wanted[i] = number_decode(replies[0] ? value_item(replies[0], i) : NULL);
    return pending->then.numbers(request, wanted);
}

/* Any shard's set of wanted drivers will do, since trip-svc reads them all. */
struct next store_states_request(struct request *request, struct list drivers, size_t new_count,
                                 numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    redis_script(call, "geo/states_request.lua", 1);
    shard_key(call, "wanted", shard_that_is_up());
    redis_integer(call, WANTED_LIFE_MS);
    redis_integer(call, (int64_t)new_count);
    ids_add(call, drivers);
    return await_reply(request, call, on_states_requested,
                       (struct pending){ { .numbers = then }, drivers });
}

void store_states_delivered(const struct state_update *updates, size_t count)
{
    g_autoptr(GPtrArray) shards = store_shards();
    struct redis_call *call = redis_partial_call_new(request_new());
    for (unsigned shard = 0; shard < shards->len && count > 0; shard++) {
        redis_command(call, "SREM");
        shard_key(call, "wanted", shards->pdata[shard]);
        for (size_t i = 0; i < count; i++)
            redis_text(call, updates[i].driver);
    }
    json_auto_t *drivers = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(drivers, json_string(updates[i].driver));
    g_autofree char *news = json_text(drivers);
    redis_command(call, "PUBLISH");
    redis_text(call, NEWS_CHANNEL);
    redis_text(call, news);
    await_redis(call, redis_done);
}

static void (*state_listener)(const char *driver);

static void on_news(const char *news)
{
    json_auto_t *drivers = news ? json_loads(news, 0, NULL) : NULL;
    if (!news)
        state_listener(NULL);
    for (size_t i = 0; i < json_array_size(drivers); i++)
        state_listener(json_string_value(json_array_get(drivers, i)));
}

void store_states_listen(void (*on_state)(const char *driver))
{
    state_listener = on_state;
    redis_subscribe(NEWS_CHANNEL, on_news);
}

/* Homes. */

static struct next on_home(struct request *request, const redis_value *replies)
{
    struct home home = home_decode(replies[0], &request->arena);
    return pending_end(request)->then.homes(request, &home);
}

struct next store_home_read(struct request *request, const char *driver, homes_step then)
{
    struct redis_call *call = redis_call_new(request);
    home_command(call, "GET", driver);
    return await_reply(request, call, on_home, (struct pending){ { .homes = then } });
}

void store_home_renew(const char *driver)
{
    struct redis_call *call = redis_partial_call_new(request_new());
    home_command(call, "PEXPIRE", driver);
    redis_integer(call, HOME_LIFE_S * INT64_C(1000));
    await_redis(call, redis_done);
}

static struct next on_homes_scanned(struct request *request, const redis_value *replies)
{
    struct list scans = ((const struct pending *)request->state)->items;
    for (size_t i = 0; i < scans.count; i++)
        home_scan_decode(replies[i], (struct home_scan *)scans.items + i, &request->arena);
    return on_done(request, NULL);
}

struct next store_homes_scan(struct request *request, struct home_scan *scans, size_t count,
                             int slice, int short_percent, request_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        redis_script(call, "geo/home_scan.lua", 1);
        shard_key(call, "epoch", scans[i].shard);
        redis_text(call, scans[i].cursor ?: "0");
        redis_integer(call, slice);
        redis_integer(call, scans[i].cleans);
        redis_integer(call, short_percent);
    }
    return await_reply(request, call, on_homes_scanned,
                       (struct pending){ { .done = then }, { scans, count } });
}

struct next store_homes_delete(struct request *request, struct list drivers, request_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < drivers.count; i++)
        home_command(call, "DEL", id_at(drivers, i));
    return await_done(request, call, then);
}

struct next store_record_erase(struct request *request, const char *area, const char *driver,
                               request_step then)
{
    struct redis_call *call = redis_call_new(request);
    if (area && *area) {
        area_command(call, "FLAGFALL.REMOVE", area);
        id_pack(call, driver);
        redis_command(call, "DEL");
        ended_key(call, driver, area);
    }
    return await_done(request, call, then);
}

struct next store_home_erase(struct request *request, const char *driver, request_step then)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "DEL");
    ended_key(call, driver, NULL);
    home_command(call, "DEL", driver);
    return await_done(request, call, then);
}

/* Areas. */

static struct next on_areas(struct request *request, const redis_value *replies)
{
    json_auto_t *areas = names_decode(replies[0], CITY_ID_MAX);
    return pending_end(request)->then.areas(request, areas);
}

struct next store_areas_exchange(struct request *request, json_t *areas,
                                 struct next (*then)(struct request *, const json_t *areas))
{
    struct redis_call *call = redis_partial_call_new(request);
    redis_script(call, "geo/areas_exchange.lua", 1);
    redis_text(call, AREAS_KEY);
    const char *area = NULL;
    json_t *has_drivers = NULL;
    json_object_foreach (areas, area, has_drivers) {
        redis_text(call, area);
        redis_integer(call, json_is_true(has_drivers));
    }
    return await_reply(request, call, on_areas, (struct pending){ { .areas = then } });
}

struct next store_areas_sweep(struct request *request, const json_t *areas, int64_t oldest_ms,
                              int64_t slices, numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < json_array_size(areas); i++) {
        area_command(call, "FLAGFALL.SWEEP", area_named(areas, i));
        redis_integer(call, oldest_ms);
        redis_integer(call, slices);
    }
    return await_numbers(request, call, json_array_size(areas), then);
}

/* Epochs. */

static void epoch_read(struct redis_call *call, const struct epoch_query *query, bool has_cities,
                       const struct resend_progress *progress)
{
    static const char *const orders[] = {
        [EPOCH_KEEP] = "keep", [EPOCH_RENEW] = "renew", [EPOCH_DOUBT] = "doubt"
    };
    g_autofree char *unused_name = g_uuid_string_random();
    bool has_filter = g_str_has_suffix(FILTER_KEY, query->shard);
    redis_script(call, "geo/epoch.lua", 3 + has_filter);
    shard_key(call, "epoch", query->shard);
    shard_key(call, "refill", query->shard);
    shard_key(call, "wanted", query->shard);
    if (has_filter)
        redis_text(call, FILTER_KEY);
    redis_text(call, unused_name);
    redis_text(call, orders[query->order]);
    redis_integer(call, clock_wall_ms());
    redis_integer(call, has_cities);
    redis_integer(call, progress ? WANTED_PER_POLL : 0);
    redis_text(call, progress && progress->epoch ? progress->epoch : "");
    redis_integer(call, progress ? progress->first_version : 0);
    redis_integer(call, progress && progress->resent);
    redis_integer(call, PACKED_TIME_END);
}

static struct next on_epochs(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    struct epoch *epochs = ARENA_NEW(&request->arena, struct epoch, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        epochs[i] = epoch_decode(replies[i], &request->arena);
    return pending->then.epochs(request, epochs);
}

struct next store_epochs_read(struct request *request, const struct epoch_query *queries,
                              size_t count, bool has_cities, const struct resend_progress *progress,
                              struct next (*then)(struct request *, const struct epoch *epochs))
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++)
        epoch_read(call, &queries[i], has_cities, progress);
    return await_reply(request, call, on_epochs,
                       (struct pending){ { .epochs = then }, { NULL, count } });
}

/* Outlooks. */

static struct next on_outlooks(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    struct outlook *outlooks = ARENA_NEW(&request->arena, struct outlook, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        outlooks[i] = outlook_decode(replies[i]);
    return pending->then.outlooks(request, outlooks);
}

struct next store_outlooks_read(struct request *request, const struct outlook_query *queries,
                                size_t count,
                                struct next (*then)(struct request *, const struct outlook *))
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        redis_script(call, "geo/outlook_read.lua", 1);
        area_key(call, queries[i].city, "outlook");
        redis_text(call, queries[i].known_name ?: "");
    }
    return await_reply(request, call, on_outlooks,
                       (struct pending){ { .outlooks = then }, { NULL, count } });
}

static struct next on_outlooks_claimed(struct request *request, const redis_value *replies)
{
    const struct pending *pending = pending_end(request);
    int64_t *won = ARENA_NEW(&request->arena, int64_t, pending->items.count);
    for (size_t i = 0; i < pending->items.count; i++)
        won[i] = replies[i] ? value_length(replies[i]) == 0 : UNREACHED;
    return pending->then.numbers(request, won);
}

struct next store_outlooks_claim(struct request *request, const struct outlook_query *queries,
                                 size_t count, numbers_step then)
{
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *part = g_strdup_printf("drawn:%" G_GINT64_FORMAT, queries[i].revision);
        redis_command(call, "SET");
        area_key(call, queries[i].city, part);
        redis_text(call, "taken");
        redis_text(call, "NX");
        redis_text(call, "GET");
        redis_text(call, "PX");
        redis_integer(call, queries[i].interval_ms);
    }
    return await_reply(request, call, on_outlooks_claimed,
                       (struct pending){ { .numbers = then }, { NULL, count } });
}

struct next store_outlook_write(struct request *request, const char *city, const char *text,
                                int64_t life_ms, request_step then)
{
    g_autofree char *name = g_uuid_string_random();
    struct redis_call *call = redis_call_new(request);
    redis_script(call, "geo/outlook_write.lua", 1);
    area_key(call, city, "outlook");
    redis_text(call, name);
    redis_text(call, text);
    redis_integer(call, life_ms);
    return await_done(request, call, then);
}
