/* Holds each city's zones in an array. A city has so few that a point is looked up by trying each
 * zone's bounding box in turn. */
#include "cities/zone_index.h"

#include "cities/boundary.h"

struct city_zones {
    int64_t revision;
    GArray *zones;
    GArray *with_queues; /* shallow copies, kept together since each report tries them all */
};

static GHashTable *zones_by_city;
static int64_t changes;

struct zone zone_load(const json_t *change)
{
    auto_arena arena = { 0 };
    struct zone zone = { .settings = json_incref(json_object_get(change, "settings")),
                         .shape = shape_of_stored(json_get_text(change, "shape")),
                         .revision = json_get_integer(change, "revision") };
    schema_read(&zone_terms_schema, zone.settings, SCHEMA_LENIENT, &arena, &zone.terms);
    zone.name = g_strconcat(json_get_text(zone.settings, "city"), "/", zone.terms.id, NULL);
    if (zone.shape) {
        zone.box = shape_box(zone.shape);
        zone.text = text_with_extent(zone.settings, zone.shape);
    }
    return zone;
}

void zone_clear(void *zone)
{
    struct zone *cleared = zone;
    json_decref(cleared->settings);
    shape_free(cleared->shape);
    g_free(cleared->name);
    g_free(cleared->text);
}

const struct zone *zones_retain(const struct zone *zones, size_t count, struct arena *arena)
{
    struct zone *held = ARENA_NEW(arena, struct zone, count);
    for (size_t i = 0; i < count; i++)
        held[i] = (struct zone){
            zones[i].box, zones[i].terms, json_keep(arena, json_incref(zones[i].settings)),
            arena_own(arena, shape_retain(zones[i].shape), (GDestroyNotify)shape_free)
        };
    return held;
}

static void city_zones_free(void *context)
{
    struct city_zones *city_zones = context;
    g_array_unref(city_zones->zones);
    g_array_unref(city_zones->with_queues);
    g_free(city_zones);
}

static struct city_zones *city_zones_find(const char *city)
{
    if (!zones_by_city)
        zones_by_city = g_hash_table_new_full(NULL, NULL, NULL, city_zones_free);
    return g_hash_table_lookup(zones_by_city, city);
}

static struct city_zones *city_zones_for(const char *city)
{
    struct city_zones *city_zones = city_zones_find(city);
    if (city_zones)
        return city_zones;
    city_zones = g_new(struct city_zones, 1);
    *city_zones = (struct city_zones){ 0, g_array_new(false, false, sizeof(struct zone)),
                                       g_array_new(false, false, sizeof(struct zone)) };
    g_array_set_clear_func(city_zones->zones, zone_clear);
    g_hash_table_insert(zones_by_city, (char *)city, city_zones);
    return city_zones;
}

int64_t zone_index_revision(const char *city)
{
    return city_zones_find(city) ? city_zones_find(city)->revision : 0;
}

int64_t zone_index_changes(void)
{
    return changes;
}

void zone_index_forget(const char *city)
{
    changes++;
    if (city_zones_find(city))
        g_hash_table_remove(zones_by_city, city);
}

static int zone_by_id(const void *one, const void *other)
{
    return strcmp(((const struct zone *)one)->terms.id, ((const struct zone *)other)->terms.id);
}

/* Drops the zones that an update has deleted or replaces. */
static void city_zones_prune(struct city_zones *city_zones, const json_t *update,
                             const struct zone *zones)
{
    json_auto_t *kept = json_copy(json_object_get(update, "ids"));
    for (size_t i = 0; i < json_array_size(json_object_get(update, "zones")); i++)
        json_object_del(kept, zones[i].terms.id);
    for (unsigned i = city_zones->zones->len; i-- > 0;)
        if (!json_object_get(kept, g_array_index(city_zones->zones, struct zone, i).terms.id))
            g_array_remove_index_fast(city_zones->zones, i);
}

void zone_index_apply(const json_t *update, struct zone *zones)
{
    struct city_zones *city_zones = city_zones_for(g_intern_string(json_get_text(update, "city")));
    if (json_get_integer(update, "revision") <= city_zones->revision)
        return;
    city_zones->revision = json_get_integer(update, "revision");
    changes++;
    city_zones_prune(city_zones, update, zones);
    for (size_t i = 0; i < json_array_size(json_object_get(update, "zones")); i++) {
        g_array_append_val(city_zones->zones, zones[i]);
        zones[i] = (struct zone){ 0 };
    }
    g_array_sort(city_zones->zones, zone_by_id);

    g_array_set_size(city_zones->with_queues, 0);
    for (unsigned i = 0; i < city_zones->zones->len; i++)
        if (zone_has_queue(&g_array_index(city_zones->zones, struct zone, i).terms))
            g_array_append_val(city_zones->with_queues,
                               g_array_index(city_zones->zones, struct zone, i));
}

static const struct zone *array_zones(const GArray *array, size_t *count)
{
    *count = array ? array->len : 0;
    return array ? (const struct zone *)array->data : NULL;
}

const struct zone *zones_of_city(const char *city, size_t *count)
{
    const struct city_zones *city_zones = city_zones_find(city);
    return array_zones(city_zones ? city_zones->zones : NULL, count);
}

const struct zone *zones_with_queues(const char *city, size_t *count)
{
    const struct city_zones *city_zones = city_zones_find(city);
    return array_zones(city_zones ? city_zones->with_queues : NULL, count);
}

const struct zone *zone_find(const char *city, const char *id)
{
    size_t count = 0;
    const struct zone *zones = zones_of_city(city, &count);
    return count
               ? bsearch(&(struct zone){ .terms.id = id }, zones, count, sizeof *zones, zone_by_id)
               : NULL;
}

bool zone_contains(const struct zone *zone, struct point point)
{
    return point.lat >= zone->box.south && point.lat <= zone->box.north &&
           box_overlaps(zone->box, (struct box){ point.lat, point.lon, point.lat, point.lon }) &&
           shape_contains(zone->shape, point);
}

const struct zone *queue_zone_at(const char *city, struct point point)
{
    size_t count = 0;
    const struct zone *with_queues = zones_with_queues(city, &count);
    const struct zone *smallest = NULL;
    for (size_t i = 0; i < count; i++)
        if (zone_contains(&with_queues[i], point) &&
            (!smallest || shape_area_m2(with_queues[i].shape) < shape_area_m2(smallest->shape)))
            smallest = &with_queues[i];
    return smallest;
}

json_t *zones_at(const char *city, struct point point)
{
    size_t count = 0;
    const struct zone *zones = zones_of_city(city, &count);
    json_t *found = json_array();
    for (size_t i = 0; i < count; i++)
        if (zone_contains(&zones[i], point))
            json_array_append(found, zones[i].settings);
    return found;
}
