/* Each command checks all of its arguments before it changes anything, so one that is refused has
 * no effect. What a command changes follows from its arguments and the records alone, never from a
 * clock or from the order of the table, so a replica that repeats it ends up the same. */
#include "commands.h"

#include "buffer.h"
#include "type.h"

#define WRONG_TYPE "WRONGTYPE Operation against a key holding the wrong kind of value"
#define BAD_IDS "ERR the ids must each end with NUL, and be at most 100000"
#define BAD_TIME "ERR a time must be a whole number of Unix milliseconds"

enum { IDS_MAX = 100000, SLICE_MIN = 10, SLICE_MAX = 4000 };

/* A command begins no further search once it has done as much work as reading this many drivers in
 * buckets. Putting one among the results costs about RESULT_EFFORT times as much. */
enum { EFFORT_MAX = 20000, RESULT_EFFORT = 32 };

static struct {
    unsigned long long searches, drivers_read;
} totals;

/* One run of a command. A handler replies and returns NULL, or returns the error to reply with. */
struct call {
    struct context *context;
    struct string **arguments; /* from the key on */
    int count;
    struct area *area; /* the key's, or NULL if there is no such key */
};

static struct bytes argument_bytes(const struct call *call, int index)
{
    size_t length = 0;
    const char *start = server.StringPtrLen(call->arguments[index], &length);
    return (struct bytes){ start, start + length };
}

/* Returns NULL if the argument has a NUL in it. Redis puts one after it. */
static const char *argument_text(const struct call *call, int index)
{
    struct bytes bytes = argument_bytes(call, index);
    return memchr(bytes.at, '\0', bytes_left(bytes)) ? NULL : bytes.at;
}

static bool argument_number(const struct call *call, int index, int64_t min, int64_t max,
                            int64_t *number)
{
    long long read = 0;
    bool is_number = server.StringToLongLong(call->arguments[index], &read) == SERVER_OK;
    *number = read;
    return is_number && read >= min && read <= max;
}

static bool argument_time(const struct call *call, int index, int64_t *time_ms)
{
    return argument_number(call, index, -1, PACKED_TIME_END, time_ms);
}

/* Returns how many ids there are, or -1 if the bytes are not a list of ids or it is too long. */
static long ids_count(struct bytes ids)
{
    long count = 0;
    while (count < IDS_MAX && text_take(&ids))
        count++;
    return bytes_left(ids) ? -1 : count;
}

static const char *reply_number(const struct call *call, int64_t number)
{
    server.ReplyWithLongLong(call->context, number);
    return NULL;
}

static const char *reply_bytes(const struct call *call, const char *bytes, size_t length)
{
    server.ReplyWithStringBuffer(call->context, bytes ?: "", length);
    return NULL;
}

/* Finds the area under the key that is the argument at `index`. Returns false if the key holds
 * something else. The area stays where it is for the rest of the command. */
static bool key_read(const struct call *call, int index, int mode, struct area **area)
{
    struct key *key = server.OpenKey(call->context, call->arguments[index], mode);
    bool is_area = server.ModuleTypeGetType(key) == area_type;
    bool is_fit = is_area || server.KeyType(key) == KEY_IS_EMPTY;
    *area = is_area ? server.ModuleTypeGetValue(key) : NULL;
    server.CloseKey(key);
    return is_fit;
}

/* Returns the key's area, and first makes one if the key is missing. */
static struct area *key_make(const struct call *call, int index)
{
    struct key *key = server.OpenKey(call->context, call->arguments[index], OPEN_TO_WRITE);
    if (server.KeyType(key) == KEY_IS_EMPTY)
        server.ModuleTypeSetValue(key, area_type, area_new());
    struct area *area = server.ModuleTypeGetValue(key);
    server.CloseKey(key);
    return area;
}

static void key_delete_if_empty(struct call *call)
{
    if (!call->area || call->area->table.count > 0)
        return;
    struct key *key = server.OpenKey(call->context, call->arguments[0], OPEN_TO_WRITE);
    server.DeleteKey(key);
    server.CloseKey(key);
    call->area = NULL;
}

/* FLAGFALL.REPORT key batch [key batch ...] */

static struct {
    struct report all[REPORTS_MAX];
    int keys[REPORTS_MAX]; /* the argument that is each one's key */
    size_t count;
} reports;

static const char *batch_read(const struct call *call, int key)
{
    struct area *area = NULL;
    struct bytes batch = argument_bytes(call, key + 1);
    int64_t now_ms = 0;
    if (!key_read(call, key, OPEN_TO_WRITE, &area))
        return WRONG_TYPE;
    if (!batch_head_take(&batch, &now_ms))
        return "ERR a batch must begin with the time";
    do {
        if (reports.count == REPORTS_MAX)
            return "ERR a command may have at most 1024 reports";
        reports.keys[reports.count] = key;
        struct report *report = &reports.all[reports.count++];
        *report = (struct report){ area, .now_ms = now_ms };
        if (!report_take(&batch, &report->fix, &report->id))
            return "ERR a report must be a fix on the Earth and an id of 1 to 64 bytes";
    } while (bytes_left(batch));
    return NULL;
}

static const char *report_run(struct call *call)
{
    if (call->count % 2 != 0)
        return "ERR each key must be followed by a batch";
    reports.count = 0;
    for (int key = 0; key < call->count; key += 2) {
        const char *error = batch_read(call, key);
        if (error)
            return error;
    }
    for (size_t i = 0; i < reports.count; i++)
        reports.all[i].area = reports.all[i].area ?: key_make(call, reports.keys[i]);
    reports_store(reports.all, reports.count);
    server.ReplicateVerbatim(call->context);

    auto_buffer notes = { 0 };
    for (size_t i = 0; i < reports.count; i++) {
        const struct fix_outcome *outcome = &reports.all[i].outcome;
        if (outcome->work)
            note_put(buffer_extend(&notes, note_size(outcome)), i, outcome);
    }
    return reply_bytes(call, notes.bytes, notes.length);
}

/* FLAGFALL.UPDATE key id state work */
static const char *update_run(struct call *call)
{
    const char *id = argument_text(call, 1), *work = argument_text(call, 3);
    struct bytes state = argument_bytes(call, 2);
    if (!id || !work)
        return "ERR an id or work may not contain NUL";
    if (bytes_left(state) != STATE_SIZE || !state_is_valid(state.at))
        return "ERR that is not a packed state";
    struct driver *driver = area_find(call->area, id);
    if (!driver)
        return reply_number(call, 1);
    area_update(call->area, driver, state.at, work);
    server.ReplicateVerbatim(call->context);
    return reply_number(call, 0);
}

/* FLAGFALL.UNSETTLE key ids */
static const char *unsettle_run(struct call *call)
{
    struct bytes ids = argument_bytes(call, 1);
    if (ids_count(ids) < 0)
        return BAD_IDS;
    int64_t count = 0;
    for (const char *id; (id = text_take(&ids));) {
        struct driver *driver = area_find(call->area, id);
        if (driver)
            driver_unsettle(driver);
        count += driver != NULL;
    }
    if (count > 0)
        server.ReplicateVerbatim(call->context);
    return reply_number(call, count);
}

/* Every removal reaches the replicas as FLAGFALL.REMOVE. Returns how many drivers there were. */
static int64_t drivers_remove(struct call *call, const struct bytes ids)
{
    int64_t count = 0;
    struct bytes rest = ids;
    for (const char *id; (id = text_take(&rest));) {
        struct driver *driver = area_find(call->area, id);
        if (driver)
            area_remove(call->area, driver);
        count += driver != NULL;
    }
    if (count > 0)
        server.Replicate(call->context, "FLAGFALL.REMOVE", "sb", call->arguments[0], ids.at,
                         bytes_left(ids));
    key_delete_if_empty(call);
    return count;
}

/* FLAGFALL.REMOVE key ids */
static const char *remove_run(struct call *call)
{
    struct bytes ids = argument_bytes(call, 1);
    return ids_count(ids) < 0 ? BAD_IDS : reply_number(call, drivers_remove(call, ids));
}

/* FLAGFALL.LEAVE key id now time-of-the-fix-elsewhere */
static const char *leave_run(struct call *call)
{
    const char *id = argument_text(call, 1);
    int64_t now_ms = 0, at_ms = 0;
    if (!id)
        return "ERR an id may not contain NUL";
    if (!argument_time(call, 2, &now_ms) || !argument_time(call, 3, &at_ms))
        return BAD_TIME;
    const struct driver *driver = area_find(call->area, id);
    struct fix stored = { 0 };
    if (driver)
        fix_unpack(driver->record, &stored);
    if (stored_fix_outranks(&stored, at_ms, now_ms))
        return reply_number(call, stored.at_ms);
    drivers_remove(call, (struct bytes){ id, id + strlen(id) + 1 });
    return reply_number(call, 0);
}

/* Goes on for one slice of the table, but through no fewer than SLICE_MIN drivers and little more
 * than SLICE_MAX. Lists those whose last fix arrived before `oldest_ms`. */
static void slice_find_silent(struct area *area, int64_t slices, int64_t oldest_ms,
                              struct buffer *ids)
{
    uint64_t *cursor = &area->sweep_cursor, end = *cursor + TABLE_END / slices;
    size_t seen = 0;
    while (*cursor < TABLE_END && seen < SLICE_MAX && (*cursor < end || seen < SLICE_MIN))
        for (struct driver *at = table_scan(&area->table, cursor); at; at = at->next, seen++) {
            struct fix fix;
            fix_unpack(at->record, &fix);
            if (fix.arrived_ms < oldest_ms)
                text_put(buffer_extend(ids, text_size(at->id)), at->id);
        }
    *cursor %= TABLE_END;
}

/* FLAGFALL.SWEEP key oldest-arrival-kept slices */
static const char *sweep_run(struct call *call)
{
    int64_t oldest_ms = 0, slices = 0;
    if (!argument_time(call, 1, &oldest_ms))
        return BAD_TIME;
    if (!argument_number(call, 2, 1, INT32_MAX, &slices))
        return "ERR the number of slices must be from 1 to 2147483647";
    auto_buffer ids = { 0 };
    if (call->area)
        slice_find_silent(call->area, slices, oldest_ms, &ids);
    if (ids.length > 0)
        drivers_remove(call, (struct bytes){ ids.bytes, ids.bytes + ids.length });
    return reply_number(call, call->area ? (int64_t)call->area->table.count : 0);
}

/* FLAGFALL.RESTORE key drivers */
static const char *restore_run(struct call *call)
{
    struct bytes saved = argument_bytes(call, 1);
    if (!saved_drivers_are_valid(saved))
        return "ERR those are not saved drivers";
    struct area *area = key_make(call, 0);
    saved_drivers_restore(saved, area);
    server.ReplicateVerbatim(call->context);
    return reply_number(call, (int64_t)area->table.count);
}

/* FLAGFALL.READ key ids */
static const char *read_run(struct call *call)
{
    struct bytes ids = argument_bytes(call, 1);
    long count = ids_count(ids);
    if (count < 0)
        return BAD_IDS;
    server.ReplyWithArray(call->context, count);
    for (const char *id; (id = text_take(&ids));) {
        const struct driver *driver = area_find(call->area, id);
        if (driver)
            reply_bytes(call, driver->record, RECORD_SIZE);
        else
            server.ReplyWithNull(call->context);
    }
    return NULL;
}

/* FLAGFALL.SCAN key cursor count */
static const char *scan_run(struct call *call)
{
    int64_t start = 0, wanted = 0;
    if (!argument_number(call, 1, 0, TABLE_END - 1, &start))
        return "ERR that is not a cursor";
    if (!argument_number(call, 2, 1, SLICE_MAX, &wanted))
        return "ERR the count must be from 1 to 4000";
    auto_buffer drivers = { 0 };
    uint64_t cursor = call->area ? (uint64_t)start : TABLE_END;
    while (cursor < TABLE_END && wanted > 0)
        for (struct driver *at = table_scan(&call->area->table, &cursor); at; at = at->next) {
            struct saved_driver saved = { at->record, at->id, "" };
            saved_driver_put(buffer_extend(&drivers, saved_driver_size(&saved)), &saved);
            wanted--;
        }
    server.ReplyWithArray(call->context, 2);
    reply_number(call, (int64_t)(cursor % TABLE_END));
    return reply_bytes(call, drivers.bytes, drivers.length);
}

/* FLAGFALL.SEARCH key fresh-since terms [terms ...] */

/* The list of excluded ids goes into the buffer. */
static bool terms_read(struct bytes bytes, struct search_terms *terms, struct buffer *excluded)
{
    if (!terms_head_take(&bytes, terms))
        return false;
    excluded->length = 0;
    for (const char *id, *before = ""; (id = text_take(&bytes)); before = id) {
        if (strcmp(before, id) > 0 || terms->excluded.count++ == SEARCH_EXCLUDED_MAX)
            return false;
        memcpy(buffer_extend(excluded, sizeof id), (const void *)&id, sizeof id);
    }
    terms->excluded.items = excluded->bytes;
    return !bytes_left(bytes);
}

/* Adds what a search finds to `results`, and returns the effort that it took. */
static size_t area_search(const struct area *area, const struct search_terms *terms,
                          int64_t fresh_since_ms, struct buffer *results)
{
    static struct found found[SEARCH_LIMIT_MAX];
    struct search search;
    search_begin(&search, terms, fresh_since_ms, found);
    size_t read = buckets_search(&area->buckets, &search);
    size_t count = search_end(&search);
    for (size_t i = 0; i < count; i++)
        found_put(buffer_extend(results, found_size(&found[i])), &found[i]);
    totals.searches++;
    totals.drivers_read += read;
    return read + count * RESULT_EFFORT;
}

static const char *search_run(struct call *call)
{
    int64_t fresh_since_ms = 0;
    if (!argument_time(call, 1, &fresh_since_ms))
        return BAD_TIME;
    auto_buffer excluded = { 0 };
    auto_buffer results = { 0 };
    size_t starts[SEARCHES_AT_ONCE_MAX + 1] = { 0 }, effort = 0;
    int done = 0;
    for (; done < call->count - 2 && effort < EFFORT_MAX; starts[++done] = results.length) {
        struct search_terms terms;
        if (!terms_read(argument_bytes(call, 2 + done), &terms, &excluded))
            return "ERR those are not the packed terms of a search";
        effort += terms.excluded.count;
        if (call->area)
            effort += area_search(call->area, &terms, fresh_since_ms, &results);
    }
    server.ReplyWithArray(call->context, done);
    for (int i = 0; i < done; i++)
        reply_bytes(call, results.bytes ? results.bytes + starts[i] : NULL,
                    starts[i + 1] - starts[i]);
    return NULL;
}

/* FLAGFALL.INSPECT key [id] */

static void reply_field(const struct call *call, const char *name, int64_t number)
{
    reply_bytes(call, name, strlen(name));
    reply_number(call, number);
}

static const char *driver_inspect(const struct call *call, const struct driver *driver)
{
    server.ReplyWithArray(call->context, driver ? 6 : 0);
    if (!driver)
        return NULL;
    reply_field(call, "bucket_bits", driver->bucket ? 2 * driver->bucket->depth : -1);
    reply_field(call, "bucket_drivers", driver->bucket ? driver->bucket->count : 0);
    reply_field(call, "work_bytes", driver->work ? (int64_t)strlen(driver->work) : 0);
    return NULL;
}

static const char *inspect_run(struct call *call)
{
    const struct area *area = call->area;
    if (call->count == 2)
        return driver_inspect(call, area_find(area, argument_text(call, 1) ?: ""));
    server.ReplyWithArray(call->context, 6);
    reply_field(call, "drivers", area ? (int64_t)area->table.count : 0);
    reply_field(call, "available", area && area->buckets.world ? area->buckets.world->count : 0);
    reply_field(call, "bucket_bytes", area ? (int64_t)area->buckets.bytes : 0);
    return NULL;
}

/* FLAGFALL.VERSION */
static const char *version_run(struct call *call)
{
    return reply_number(call, WIRE_VERSION);
}

/* A server that is out of memory refuses only the commands with deny-oom, which add drivers. The
 * rest free memory, or keep what is stored true. The counts of arguments include the keys. */
enum keys { NO_KEY, READS_KEY, WRITES_KEY, WRITES_KEYS };
// clang-format off
#define COMMANDS(X)                                                       \
    X(report,   WRITES_KEYS, "write deny-oom", 2, 2 * REPORTS_MAX)        \
    X(update,   WRITES_KEY,  "write",          4, 4)                      \
    X(unsettle, WRITES_KEY,  "write",          2, 2)                      \
    X(remove,   WRITES_KEY,  "write",          2, 2)                      \
    X(leave,    WRITES_KEY,  "write",          4, 4)                      \
    X(sweep,    WRITES_KEY,  "write",          3, 3)                      \
    X(restore,  WRITES_KEY,  "write deny-oom", 2, 2)                      \
    X(read,     READS_KEY,   "readonly",       2, 2)                      \
    X(scan,     READS_KEY,   "readonly",       3, 3)                      \
    X(search,   READS_KEY,   "readonly",       3, 2 + SEARCHES_AT_ONCE_MAX) \
    X(inspect,  READS_KEY,   "readonly",       1, 2)                      \
    X(version,  NO_KEY,      "fast allow-loading allow-stale", 0, 0)
// clang-format on

static int call_run(struct call call, const char *(*run)(struct call *), enum keys keys, int min,
                    int max)
{
    const char *error = NULL;
    if (call.count < min || call.count > max)
        error = "ERR wrong number of arguments";
    else if ((keys == READS_KEY || keys == WRITES_KEY) &&
             !key_read(&call, 0, keys == READS_KEY ? OPEN_TO_READ : OPEN_TO_WRITE, &call.area))
        error = WRONG_TYPE;
    else
        error = run(&call);
    return error ? server.ReplyWithError(call.context, error) : SERVER_OK;
}

#define COMMAND_FUNCTION(name, keys, flags, min, max)                                              \
    static int name##_command(struct context *context, struct string **arguments, int count)       \
    {                                                                                              \
        return call_run((struct call){ context, arguments + 1, count - 1 }, name##_run, keys, min, \
                        max);                                                                      \
    }
COMMANDS(COMMAND_FUNCTION)

static bool command_create(struct context *context, const char *name, command_function function,
                           enum keys keys, const char *flags)
{
    int first = keys != NO_KEY, last = keys == WRITES_KEYS ? -1 : first;
    int step = keys == WRITES_KEYS ? 2 : first;
    return server.CreateCommand(context, name, function, flags, first, last, step) == SERVER_OK;
}

bool commands_create(struct context *context)
{
    int failures = 0;
#define COMMAND_CREATE(name, keys, flags, min, max) \
    failures += !command_create(context, "flagfall." #name, name##_command, keys, flags);
    COMMANDS(COMMAND_CREATE)
    return failures == 0;
}

void commands_describe(struct info *info, int is_for_crash_report)
{
    server.InfoAddSection(info, "");
    server.InfoAddFieldULongLong(info, "searches", totals.searches);
    server.InfoAddFieldULongLong(info, "drivers_read", totals.drivers_read);
}
