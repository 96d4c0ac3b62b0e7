/* Each driver's unstored fixes form a part, which becomes one row. A row costs the same for one fix
 * as for many, so each flush stores a limited number of parts. A small fleet's fixes are thus
 * stored at once, while in a large one each driver's gather until their part reaches the front of
 * the queue. */
#include "trails/writer.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "core/trails/trail.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"
#include "settings.h"

enum {
    FLUSH_MS = 100,
    USUAL_PARTS = 100, /* for each FLUSH_MS, unless more are overdue */
    /* While parts wait over a second for their turn anyway, this many flushes are made as one. */
    JOINED_FLUSHES = 5,
    PARTS_MAX = 2000,
    OVERDUE_MS = 20 * 1000,
    LATE_MS = 10 * 1000,
    HELD_MAX = 2000000, /* fixes */
    PART_SIZE_MAX = 20000 * TRAIL_FIX_SIZE,
    FLUSH_SIZE_MAX = 4 << 20,
};

struct part {
    GList link;
    int64_t due_ms;
    GByteArray *fixes;
    size_t sent; /* bytes, in the flush that is out */
    char driver[];
};

static struct {
    GHashTable *parts; /* by driver */
    GQueue queue;      /* of the parts that are not in a flush */
    size_t held;
    int skipped_flushes;
    bool draining;
    struct series *dropped, *waiting;
} trails;

static struct job flush_job;

static void part_free(void *part)
{
    g_byte_array_unref(((struct part *)part)->fixes);
    g_free(part);
}

static struct part *part_for(const char *driver)
{
    struct part *part = g_hash_table_lookup(trails.parts, driver);
    if (part)
        return part;
    part = g_malloc(sizeof *part + strlen(driver) + 1);
    *part = (struct part){ { part },
                           clock_steady_ms() + OVERDUE_MS,
                           g_byte_array_sized_new(7 * TRAIL_FIX_SIZE) };
    stpcpy(part->driver, driver);
    g_hash_table_insert(trails.parts, part->driver, part);
    g_queue_push_tail_link(&trails.queue, &part->link);
    return part;
}

/* A backlog is stored at once, because a phone that has been out of reach may end its trip next,
 * through another copy. */
static void part_move_to_front(struct part *part)
{
    part->due_ms = 0;
    if (part->sent)
        return;
    g_queue_unlink(&trails.queue, &part->link);
    g_queue_push_head_link(&trails.queue, &part->link);
    job_wake(&flush_job, 0);
}

bool report_is_late(const struct report *report)
{
    const struct fix *fixes = report_fixes(report);
    for (size_t i = 0; i < report->believed; i++)
        if (fixes[i].at_ms < fixes[i].arrived_ms - LATE_MS)
            return true;
    return false;
}

/* Returns the part that now holds the fix, or NULL if there is no room. */
static struct part *trail_hold(const char *driver, const struct fix *fix)
{
    struct part *part = trails.held < HELD_MAX ? part_for(driver) : NULL;
    if (!part || part->fixes->len >= PART_SIZE_MAX) {
        series_add(trails.dropped, 1);
        return NULL;
    }
    trail_append(part->fixes, fix);
    trails.held++;
    return part;
}

static bool spans_hold(const struct span *spans, size_t count, int64_t at_ms)
{
    for (size_t i = 0; i < count; i++)
        if (at_ms >= spans[i].from_ms && at_ms <= spans[i].to_ms)
            return true;
    return false;
}

/* Fixes whose time is not known are left out. One that is still dated ahead, after the phone's
 * clock has been allowed for, has a bad date of its own. And in a backlog without dates, every fix
 * has been given the time of the last. */
bool trail_add(const char *driver, const struct report *report, int64_t busy_since_ms,
               const struct span *ended, size_t ended_count)
{
    const struct fix *fixes = report_fixes(report);
    struct part *part = NULL;
    for (const struct fix *fix = fixes; fix < fixes + report->believed; fix++) {
        bool is_undated = fix + 1 < fixes + report->believed && fix->at_ms == fix->arrived_ms &&
                          fix[1].at_ms == fix->at_ms;
        if (is_undated || fix_is_ahead(fix) ||
            (fix->at_ms < busy_since_ms && !spans_hold(ended, ended_count, fix->at_ms)))
            continue;
        part = trail_hold(driver, fix);
        if (!part)
            return false;
    }
    if (part && report_is_late(report))
        part_move_to_front(part);
    return true;
}

void trail_copy_held(const char *driver, GByteArray *trail)
{
    const struct part *part = g_hash_table_lookup(trails.parts, driver);
    if (part)
        g_byte_array_append(trail, part->fixes->data, part->fixes->len);
}

/* Frees the parts that have been stored whole. Those that have grown meanwhile, or were not stored,
 * go to the front of the queue. */
static void flush_end(GQueue *flush, bool stored)
{
    for (GList *link; (link = g_queue_pop_tail_link(flush));) {
        struct part *part = link->data;
        size_t done = stored ? part->sent : 0;
        trails.held -= done / TRAIL_FIX_SIZE;
        part->sent = 0;
        if (done == part->fixes->len) {
            g_hash_table_remove(trails.parts, part->driver);
            continue;
        }
        g_byte_array_remove_range(part->fixes, 0, done);
        g_queue_push_head_link(&trails.queue, link);
    }
}

static bool next_is_overdue(void)
{
    const struct part *next = g_queue_peek_head(&trails.queue);
    return next && (trails.draining || next->due_ms <= clock_steady_ms());
}

static struct next flush_on_stored(struct request *request, const struct row *row)
{
    flush_end(request->state, true);
    return next_is_overdue() && !trails.draining ? job_again(request) : job_done(request);
}

static struct next flush_on_failure(struct request *request, enum problem problem)
{
    flush_end(request->state, false);
    return reply_problem(request, problem, NULL);
}

static struct next flush_run(struct request *request)
{
    series_set(trails.waiting, (double)trails.held);
    if (trails.queue.length > 2 * JOINED_FLUSHES * USUAL_PARTS && !next_is_overdue() &&
        ++trails.skipped_flushes < JOINED_FLUSHES)
        return job_done(request);
    size_t usual = (size_t)USUAL_PARTS * MAX(1, trails.skipped_flushes);
    trails.skipped_flushes = 0;
    GQueue *flush = request->state = ARENA_NEW(&request->arena, GQueue, 1);
    json_auto_t *parts = json_object();
    for (size_t size = 0; trails.queue.length > 0 && size < FLUSH_SIZE_MAX &&
                          flush->length < (next_is_overdue() ? PARTS_MAX : usual);) {
        struct part *part = g_queue_pop_head_link(&trails.queue)->data;
        g_queue_push_tail_link(flush, &part->link);
        size += part->sent = part->fixes->len;
        g_autofree char *text = g_base64_encode(part->fixes->data, part->fixes->len);
        json_object_set_new(parts, part->driver, json_string(text));
    }
    if (flush->length == 0)
        return job_done(request);
    request->on_failure = flush_on_failure;
    return await_pg(request, "geo.trails_append", json_incref(parts), flush_on_stored);
}

static struct next rotation_run(struct request *request)
{
    return await_pg(request, "geo.trails_rotate",
                    json_pack("{s:I}", "days", (json_int_t)settings.trail_days), reply_row);
}

void trails_start(void)
{
    static struct metric dropped = {
        "flagfall_trail_fixes_dropped_total", METRIC_COUNTER,
        "Reports refused, since too many fixes of trails awaited PostgreSQL."
    };
    static struct metric waiting = { "flagfall_trail_fixes_held", METRIC_GAUGE,
                                     "Fixes of trails that this copy has yet to store." };
    static struct job rotation = { "trail_rotation", 600 * 1000, rotation_run,
                                   .before_serving = true };
    trails.parts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, part_free);
    trails.dropped = metric_series(&dropped);
    trails.waiting = metric_series(&waiting);
    flush_job = (struct job){ "trails", FLUSH_MS, flush_run };
    job_start(&rotation);
    job_start(&flush_job);
}

void trails_drain(void)
{
    trails.draining = true;
    if (trails.queue.length > 0)
        flush_run(request_new());
}
