/* Shows a queue to operators and drivers, and lists for dispatch-svc the members who could take an
 * offer. */
#include "queues/routes.h"

#include "cities/address.h"
#include "drivers/lookup.h"
#include "queues/view.h"
#include "settings.h"

/* A member who has been outside the zone for longer than this keeps their place, but is passed
 * over. The allowance covers a stray fix or two. */
enum { AWAY_TOLERATED_MS = 30 * 1000 };

static const struct queue *queue_named(const struct request *request)
{
    const struct zone *zone = zone_named(request);
    return zone && zone_has_queue(&zone->terms) ? queue_of(zone) : NULL;
}

struct next queue_get(struct request *request, const void *input)
{
    const struct queue *queue = queue_named(request);
    if (!queue)
        return reply_problem(request, PROBLEM_not_found, "There is no such airport or rank.");
    json_t *drivers = json_array();
    for (size_t i = 0; i < queue->length; i++)
        if (request->caller.role == ROLE_OPERATOR ||
            strcmp(queue->members[i].driver, request->caller.id) == 0)
            json_array_append_new(drivers, json_pack("{s:s, s:i}", "id", queue->members[i].driver,
                                                     "place", (int)i + 1));
    return reply_json(request, 200,
                      json_pack("{s:i, s:o}", "length", (int)queue->length, "drivers", drivers));
}

static bool member_can_take_offer(const struct record *record, const struct zone *zone,
                                  const struct member *member)
{
    return member && state_is_idle(&record->state) &&
           fix_is_fresh(&record->fix, fresh_cutoff_ms()) &&
           (record->fix.arrived_ms - member->present_ms < AWAY_TOLERATED_MS ||
            zone_contains(zone, record->fix.point));
}

static struct next head_on_records(struct request *request, const struct record *records)
{
    const struct list *drivers = request->state;
    const struct zone *zone = zone_named(request);
    json_t *head = json_array();
    for (size_t i = 0; zone && i < drivers->count; i++) {
        const char *id = ((const char **)drivers->items)[i];
        struct vehicle vehicle = state_vehicle(&records[i].state);
        if (member_can_take_offer(&records[i], zone, queue_member(zone->name, id)))
            json_array_append_new(head, json_pack("{s:s, s:f, s:f, s:o}", "id", id, "lat",
                                                  records[i].fix.point.lat, "lon",
                                                  records[i].fix.point.lon, "vehicle",
                                                  schema_write(&vehicle_schema, &vehicle)));
    }
    return reply_json(request, 200, json_pack("{s:o}", "drivers", head));
}

/* Lists the members who could take an offer now, in the queue's order. A zone that has been deleted
 * has none. */
struct next queue_head_post(struct request *request, const void *input)
{
    const struct queue *queue = queue_named(request);
    struct list *drivers = request->state = ARENA_NEW(&request->arena, struct list, 1);
    size_t count = drivers->count = queue ? queue->length : 0;
    const char **ids = drivers->items = ARENA_NEW(&request->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        ids[i] = arena_printf(&request->arena, "%s", queue->members[i].driver);
    return await_records(request, *drivers, head_on_records);
}
