/* Each round of this job admits the drivers who have turned up at a queue, removes those who have
 * been away for too long, and brings this copy's view up to date. A report only leaves a note for
 * it, and so never waits for PostgreSQL. */
#include "queues/membership.h"

#include "base/clock.h"
#include "drivers/epoch.h"
#include "drivers/lookup.h"
#include "io/postgres/postgres.h"
#include "queues/view.h"
#include "settings.h"
#include "store/store.h"

enum { INTERVAL_MS = 500, GATHER_MIN_MS = 5 };

/* How many arrivals may wait in memory, and how many arrivals and members one round looks at. */
enum { ARRIVALS_MAX = 20000, ADMITTED_MAX = 500, REVIEWED_MAX = 500 };

/* Arrivals' times are kept this far apart. JSON is written with 15 digits, so closer ones could
 * come out equal and lose their order. */
enum { ARRIVAL_GAP_US = 20 };

/* The arrivals in order, as {"city/zone driver": {name, city, zone, driver_id, at}}. Each has the
 * time of the first report that showed it, and stays until PostgreSQL has judged it. So neither a
 * crowd nor an outage costs a driver their turn. */
static json_t *arrivals;
static size_t last_round;

struct round {
    json_t *entries; /* the arrivals, and then the members under review */
    size_t arrived;
    int64_t version; /* from which the queues' changes were asked for */
};

static json_t *entry_json(const struct queue *queue, const char *driver, int64_t at_us)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:f}", "name", queue->name, "city", queue->city, "zone",
                     queue->zone, "driver_id", driver, "at", (double)at_us / G_USEC_PER_SEC);
}

static void arrival_note(const struct zone *zone, const char *driver)
{
    static int64_t last_us;
    const struct queue *queue = queue_of(zone);
    g_autofree char *key = g_strconcat(zone->name, " ", driver, NULL);
    arrivals = arrivals ? arrivals : json_object();
    if (queue->length >= ZONE_QUEUE_MAX || json_object_get(arrivals, key))
        return;
    last_us = MAX(g_get_real_time(), last_us + ARRIVAL_GAP_US);
    json_object_set_new(arrivals, key, entry_json(queue, driver, last_us));
    job_wake(&membership_job, (int64_t)CLAMP(last_round, GATHER_MIN_MS, INTERVAL_MS));
}

void queues_note_position(const char *city, const char *driver, struct point point)
{
    size_t count = 0;
    const struct zone *ranks = zones_with_queues(city, &count);
    for (size_t i = 0; i < count && json_object_size(arrivals) < ARRIVALS_MAX; i++)
        if (zone_contains(&ranks[i], point) && !queue_member(ranks[i].name, driver))
            arrival_note(&ranks[i], driver);
}

static struct next round_on_queues(struct request *request, const struct row *row)
{
    const struct round *round = request->state;
    const json_t *changes = row_json(request, row);
    queues_update(round->version, json_object_get(changes, "queues"));
    return json_object_size(arrivals) >= ADMITTED_MAX ? job_again(request)
                                                      : job_again_if_more(request, changes);
}

static struct next round_read_queues(struct request *request, const struct row *unused)
{
    struct round *round = request->state;
    for (size_t i = 0; i < round->arrived; i++)
        json_object_del(arrivals, json_object_iter_key(json_object_iter(arrivals)));
    round->version = queues_version();
    return await_pg(request, "geo.queues_since",
                    json_pack("{s:I}", "version", (json_int_t)round->version), round_on_queues);
}

static bool record_is_waiting_in(const struct record *record, const struct zone *zone)
{
    return zone && (record->state.flags & DRIVER_AVAILABLE) && !record->state.carrying &&
           fix_is_fresh(&record->fix, fresh_cutoff_ms()) && zone_contains(zone, record->fix.point);
}

/* A driver who is on the way to a pickup keeps their place, in case the rider cancels. */
static bool member_has_left(struct member *member, const struct record *record,
                            const struct zone *zone)
{
    bool has_trip = (record->state.flags & (DRIVER_HAS_WORK | DRIVER_OFFERED)) == DRIVER_HAS_WORK;
    if (has_trip)
        member->present_ms = clock_wall_ms();
    else if (record_is_waiting_in(record, zone))
        member->present_ms = MAX(member->present_ms, record->fix.arrived_ms);
    return clock_wall_ms() - member->present_ms > zone->terms.grace_s * 1000;
}

static struct next round_on_records(struct request *request, const struct record *records)
{
    const struct round *round = request->state;
    json_auto_t *joins = json_array();
    json_auto_t *leaves = json_array();
    for (size_t i = 0; i < json_array_size(round->entries); i++) {
        json_t *entry = json_array_get(round->entries, i);
        const struct zone *zone =
            zone_find(g_intern_string(json_get_text(entry, "city")), json_get_text(entry, "zone"));
        struct member *member =
            queue_member(json_get_text(entry, "name"), json_get_text(entry, "driver_id"));
        if (i < round->arrived ? record_is_waiting_in(&records[i], zone)
                               : zone && member && member_has_left(member, &records[i], zone))
            json_array_append(i < round->arrived ? joins : leaves, entry);
    }
    if (json_array_size(joins) + json_array_size(leaves) == 0)
        return round_read_queues(request, NULL);
    return await_pg(request, "geo.queues_change",
                    json_pack("{s:O, s:O}", "joins", joins, "leaves", leaves), round_read_queues);
}

/* Adds the next members to review, going on from where the last round stopped. */
static void round_add_members(struct round *round, const GPtrArray *queues)
{
    static size_t next;
    size_t index = 0;
    size_t end = next + REVIEWED_MAX;
    for (unsigned i = 0; i < queues->len; i++) {
        const struct queue *queue = queues->pdata[i];
        for (size_t j = next > index ? next - index : 0; j < queue->length && index + j < end; j++)
            json_array_append_new(round->entries,
                                  entry_json(queue, queue->members[j].driver, g_get_real_time()));
        index += queue->length;
    }
    next = end < index ? end : 0;
}

/* No driver can be seen during an outage, so that time does not count as an absence. */
static void queues_mark_all_present(const GPtrArray *queues)
{
    for (unsigned i = 0; i < queues->len; i++) {
        const struct queue *queue = queues->pdata[i];
        for (size_t j = 0; j < queue->length; j++)
            queue->members[j].present_ms = clock_wall_ms();
    }
}

static struct next round_run(struct request *request)
{
    const GPtrArray *queues = queues_list();
    if (queues->len == 0) {
        json_object_clear(arrivals);
        return job_done(request);
    }
    if (membership_job.failing || !store_is_whole() || epoch_lacks_drivers(NULL, 0))
        queues_mark_all_present(queues);

    struct round *round = request->state = ARENA_NEW(&request->arena, struct round, 1);
    *round = (struct round){ json_keep(&request->arena, json_array()) };
    for (void *at = json_object_iter(arrivals); at && round->arrived < ADMITTED_MAX;
         at = json_object_iter_next(arrivals, at), round->arrived++)
        json_array_append(round->entries, json_object_iter_value(at));
    round_add_members(round, queues);

    last_round = json_array_size(round->entries);
    const char **drivers = ARENA_NEW(&request->arena, const char *, last_round);
    for (size_t i = 0; i < last_round; i++)
        drivers[i] = json_get_text(json_array_get(round->entries, i), "driver_id");
    return await_records(request, (struct list){ drivers, last_round }, round_on_records);
}

struct job membership_job = { "queues", INTERVAL_MS, round_run };

static struct next turns_on_ended(struct request *request, const struct row *row)
{
    job_wake(&membership_job, 0);
    return reply_empty(request);
}

struct next reply_turns_ended(struct request *request, json_t *turns)
{
    if (json_object_size(turns) == 0 || queues_list()->len == 0)
        return reply_empty(request);
    return await_pg(request, "geo.queues_change", json_pack("{s:O}", "turns", turns),
                    turns_on_ended);
}
