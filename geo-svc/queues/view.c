/* Indexes the queues by name and their members by driver, so that a report finds its driver's
 * places with one look-up. */
#include "queues/view.h"

#include "base/clock.h"
#include "cities/city_index.h"

static GHashTable *queues, *members;
static int64_t version_read;

static void member_link(struct member *member)
{
    member->other = g_hash_table_lookup(members, member->driver);
    g_hash_table_replace(members, member->driver, member);
}

static void member_unlink(struct member *member)
{
    struct member *first = g_hash_table_lookup(members, member->driver);
    struct member **at = &first;
    while (*at != member)
        at = &(*at)->other;
    *at = member->other;
    if (first)
        g_hash_table_replace(members, first->driver, first);
    else
        g_hash_table_remove(members, member->driver);
}

static void queue_empty(struct queue *queue)
{
    for (size_t i = 0; i < queue->length; i++) {
        member_unlink(&queue->members[i]);
        g_free(queue->members[i].driver);
    }
    g_free(queue->members);
}

static void queue_free(void *context)
{
    struct queue *queue = context;
    queue_empty(queue);
    g_free(queue->name);
    g_free(queue);
}

struct queue *queue_of(const struct zone *zone)
{
    if (!queues) {
        queues = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, queue_free);
        members = g_hash_table_new(g_str_hash, g_str_equal);
    }
    struct queue *queue = g_hash_table_lookup(queues, zone->name);
    if (queue)
        return queue;
    queue = g_new(struct queue, 1);
    *queue = (struct queue){ g_strdup(zone->name),
                             g_intern_string(json_get_text(zone->settings, "city")) };
    /* This copy skipped the queue's changes while it did not know of the zone, so it reads them
     * again. */
    version_read = MIN(version_read, zone->revision - 1);
    queue->zone = strchr(queue->name, '/') + 1;
    g_hash_table_insert(queues, queue->name, queue);
    return queue;
}

static gboolean queue_has_gone(void *name, void *item, void *rest)
{
    const struct queue *queue = item;
    const struct zone *zone = zone_find(queue->city, queue->zone);
    if (!zone || !zone_has_queue(&zone->terms))
        return true;
    g_ptr_array_add(rest, item);
    return false;
}

static void queues_add_missing(void)
{
    size_t city_count = 0;
    const struct city *cities = cities_by_size(&city_count);
    for (size_t i = 0; i < city_count; i++) {
        size_t count = 0;
        const struct zone *ranks = zones_with_queues(cities[i].id, &count);
        for (size_t j = 0; j < count; j++)
            queue_of(&ranks[j]);
    }
}

/* The list is cached, because there may be thousands of queues and it is asked for many times a
 * second. */
const GPtrArray *queues_list(void)
{
    static GPtrArray *list;
    static int64_t listed_at;
    if (list && listed_at == zone_index_changes())
        return list;
    listed_at = zone_index_changes();
    list = list ?: g_ptr_array_new();
    g_ptr_array_set_size(list, 0);
    queues_add_missing();
    if (queues)
        g_hash_table_foreach_remove(queues, queue_has_gone, list);
    return list;
}

const struct member *driver_memberships(const char *driver)
{
    return members && g_hash_table_size(members) > 0 ? g_hash_table_lookup(members, driver) : NULL;
}

struct member *queue_member(const char *name, const char *driver)
{
    const struct member *member = driver_memberships(driver);
    while (member && strcmp(member->queue->name, name) != 0)
        member = member->other;
    return (struct member *)member;
}

static void queue_replace(const json_t *state)
{
    g_autofree char *name =
        g_strconcat(json_get_text(state, "city"), "/", json_get_text(state, "zone"), NULL);
    struct queue *queue = g_hash_table_lookup(queues, name);
    if (!queue || json_get_integer(state, "version") <= queue->version)
        return;
    const json_t *drivers = json_object_get(state, "drivers");
    size_t length = json_array_size(drivers);
    struct member *fresh = g_new(struct member, length);
    for (size_t i = 0; i < length; i++) {
        const char *driver = json_string_value(json_array_get(drivers, i));
        const struct member *known = queue_member(name, driver);
        fresh[i] = (struct member){ queue, NULL, g_strdup(driver),
                                    known ? known->present_ms : clock_wall_ms() };
    }
    queue_empty(queue);
    queue->version = json_get_integer(state, "version");
    queue->members = fresh;
    queue->length = length;
    for (size_t i = 0; i < length; i++)
        member_link(&fresh[i]);
}

int64_t queues_version(void)
{
    return version_read;
}

void queues_update(int64_t asked, const json_t *changed)
{
    /* The version must not advance if a new queue has set it back meanwhile. */
    bool may_advance = version_read == asked;
    for (size_t i = 0; i < json_array_size(changed); i++) {
        queue_replace(json_array_get(changed, i));
        if (may_advance)
            version_read = json_get_integer(json_array_get(changed, i), "version");
    }
}

json_t *member_json(const struct member *member)
{
    const struct queue *queue = member->queue;
    return json_pack("{s:s, s:s, s:i, s:i}", "city", queue->city, "zone", queue->zone, "place",
                     (int)(member - queue->members) + 1, "length", (int)queue->length);
}
