/* The job that minds the queues: it lets in the drivers who have turned up, lets go those who have
 * long been away, and brings this copy's view up to date. A report only leaves it a note. */
#include "atlas.h"
#include "base/clock.h"
#include "epoch.h"
#include "io/postgres.h"
#include "io/redis.h"
#include "queues.h"
#include "records.h"
#include "routes.h"
#include "settings.h"

enum { INTERVAL_MS = 500, ARRIVALS_MAX = 500, REVIEWED_MAX = 500, GATHER_MIN_MS = 5 };

/* {city, zone, driver_id, at} by "city/zone driver", each from the first report that showed it. */
static json_t *arrivals;
static size_t last_round;

struct round {
    json_t *entries; /* the arrivals, and then the members under review */
    size_t arrived;
};

static json_t *entry_json(const struct queue *queue, const char *driver)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:f}", "name", queue->name, "city", queue->city, "zone",
                     queue->zone, "driver_id", driver, "at",
                     (double)g_get_real_time() / G_USEC_PER_SEC);
}

static void arrival_note(const struct zone *zone, const char *driver)
{
    const struct queue *queue = queue_of(zone);
    g_autofree char *key = g_strconcat(zone->name, " ", driver, NULL);
    arrivals = arrivals ? arrivals : json_object();
    if (queue->length >= QUEUE_MAX || json_object_get(arrivals, key))
        return;
    json_object_set_new(arrivals, key, entry_json(queue, driver));
    job_wake(&marshal_job, (int64_t)CLAMP(last_round, GATHER_MIN_MS, INTERVAL_MS));
}

void queues_note(const char *city, const char *driver, struct point point)
{
    size_t count = 0;
    const struct zone *ranks = zoning_ranks(city, &count);
    for (size_t i = 0; i < count && json_object_size(arrivals) < ARRIVALS_MAX; i++)
        if (zone_holds(&ranks[i], point) && !queue_member(ranks[i].name, driver))
            arrival_note(&ranks[i], driver);
}

static struct next marshal_on_read(struct request *request, const struct row *row)
{
    const char *name = NULL;
    json_t *state = NULL;
    json_t *changed = row_json(request, row);
    json_object_foreach (changed, name, state)
        queue_replace(name, state);
    return job_done(request);
}

static struct next marshal_read(struct request *request, const struct row *unused)
{
    g_autoptr(GPtrArray) queues = queues_list();
    json_t *known = json_object();
    for (unsigned i = 0; i < queues->len; i++) {
        const struct queue *queue = queues->pdata[i];
        json_object_set_new(known, queue->name, json_integer(queue->version));
    }
    return await_pg(request, "geo.queues_read", known, marshal_on_read);
}

static bool record_is_waiting_in(const struct record *record, const struct zone *zone)
{
    return zone && (record->state.flags & DRIVER_AVAILABLE) && !record->state.carrying &&
           fix_is_fresh(&record->fix, clock_wall_ms() - settings.fresh_s * 1000) &&
           zone_holds(zone, record->fix.point);
}

/* A driver on the way to a pickup keeps the place, in case the rider cancels. */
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

static struct next marshal_on_records(struct request *request, const struct record *records)
{
    const struct round *round = request->state;
    json_auto_t *joins = json_array();
    json_auto_t *leaves = json_array();
    for (size_t i = 0; i < json_array_size(round->entries); i++) {
        json_t *entry = json_array_get(round->entries, i);
        const struct zone *zone = zoning_find(g_intern_string(json_get_text(entry, "city")),
                                              json_get_text(entry, "zone"));
        struct member *member =
            queue_member(json_get_text(entry, "name"), json_get_text(entry, "driver_id"));
        if (i < round->arrived ? record_is_waiting_in(&records[i], zone)
                               : zone && member && member_has_left(member, &records[i], zone))
            json_array_append(i < round->arrived ? joins : leaves, entry);
    }
    if (json_array_size(joins) + json_array_size(leaves) == 0)
        return marshal_read(request, NULL);
    return await_pg(request, "geo.queues_change",
                    json_pack("{s:O, s:O}", "joins", joins, "leaves", leaves), marshal_read);
}

/* Goes on from where the last round stopped. */
static void round_add_members(struct round *round, const GPtrArray *queues)
{
    static size_t next;
    size_t index = 0;
    size_t end = next + REVIEWED_MAX;
    for (unsigned i = 0; i < queues->len; i++) {
        const struct queue *queue = queues->pdata[i];
        for (size_t j = next > index ? next - index : 0; j < queue->length && index + j < end; j++)
            json_array_append_new(round->entries, entry_json(queue, queue->members[j].driver));
        index += queue->length;
    }
    next = end < index ? end : 0;
}

/* Nobody can be seen in an outage, so it is held against nobody. */
static void queues_forgive(const GPtrArray *queues)
{
    for (unsigned i = 0; i < queues->len; i++) {
        const struct queue *queue = queues->pdata[i];
        for (size_t j = 0; j < queue->length; j++)
            queue->members[j].present_ms = clock_wall_ms();
    }
}

static GPtrArray *queues_of_every_zone(void)
{
    size_t city_count = 0;
    const struct city *cities = atlas_cities(&city_count);
    for (size_t i = 0; i < city_count; i++) {
        size_t count = 0;
        const struct zone *ranks = zoning_ranks(cities[i].id, &count);
        for (size_t j = 0; j < count; j++)
            queue_of(&ranks[j]);
    }
    return queues_list();
}

static struct next marshal_run(struct request *request)
{
    g_autoptr(GPtrArray) queues = queues_of_every_zone();
    json_auto_t *arrived = g_steal_pointer(&arrivals);
    if (queues->len == 0)
        return job_done(request);
    if (marshal_job.failing || !redis_is_whole() || epoch_lacks_drivers(NULL, 0))
        queues_forgive(queues);

    struct round *round = request->state = ARENA_NEW(&request->arena, struct round, 1);
    *round = (struct round){ json_keep(&request->arena, json_array()), json_object_size(arrived) };
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach (arrived, key, entry)
        json_array_append(round->entries, entry);
    round_add_members(round, queues);

    last_round = json_array_size(round->entries);
    const char **drivers = ARENA_NEW(&request->arena, const char *, last_round);
    for (size_t i = 0; i < last_round; i++)
        drivers[i] = json_get_text(json_array_get(round->entries, i), "driver_id");
    return await_records(request, (struct list){ drivers, last_round }, marshal_on_records);
}

struct job marshal_job = { "queues", INTERVAL_MS, marshal_run };

static struct next turns_on_ended(struct request *request, const struct row *row)
{
    job_wake(&marshal_job, 0);
    return reply_empty(request);
}

struct next reply_turns_ended(struct request *request, json_t *turns)
{
    /* By the zones, since a copy that has only just heard of one has no queue for it yet. */
    g_autoptr(GPtrArray) queues = json_object_size(turns) > 0 ? queues_of_every_zone() : NULL;
    if (!queues || queues->len == 0)
        return reply_empty(request);
    return await_pg(request, "geo.queues_change", json_pack("{s:O}", "turns", turns),
                    turns_on_ended);
}
