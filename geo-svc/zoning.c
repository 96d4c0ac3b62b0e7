/* A city has few enough zones that their boxes can be gone through in turn. */
#include "zoning.h"

#include "boundary.h"

struct district {
    int64_t revision;
    GArray *zones;
    GArray *ranks; /* copies, side by side for the location path */
};

static GHashTable *districts;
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

const struct zone *zones_held(const struct zone *zones, size_t count, struct arena *arena)
{
    struct zone *held = ARENA_NEW(arena, struct zone, count);
    for (size_t i = 0; i < count; i++)
        held[i] = (struct zone){
            zones[i].box, zones[i].terms, json_keep(arena, json_incref(zones[i].settings)),
            arena_own(arena, shape_hold(zones[i].shape), (GDestroyNotify)shape_free)
        };
    return held;
}

static void district_free(void *context)
{
    struct district *district = context;
    g_array_unref(district->zones);
    g_array_unref(district->ranks);
    g_free(district);
}

static struct district *district_find(const char *city)
{
    if (!districts)
        districts = g_hash_table_new_full(NULL, NULL, NULL, district_free);
    return g_hash_table_lookup(districts, city);
}

static struct district *district_for(const char *city)
{
    struct district *district = district_find(city);
    if (district)
        return district;
    district = g_new(struct district, 1);
    *district = (struct district){ 0, g_array_new(false, false, sizeof(struct zone)),
                                   g_array_new(false, false, sizeof(struct zone)) };
    g_array_set_clear_func(district->zones, zone_clear);
    g_hash_table_insert(districts, (char *)city, district);
    return district;
}

int64_t zoning_revision(const char *city)
{
    return district_find(city) ? district_find(city)->revision : 0;
}

int64_t zoning_changes(void)
{
    return changes;
}

void zoning_forget(const char *city)
{
    changes++;
    if (district_find(city))
        g_hash_table_remove(districts, city);
}

static int zone_by_id(const void *one, const void *other)
{
    return strcmp(((const struct zone *)one)->terms.id, ((const struct zone *)other)->terms.id);
}

/* Drops the zones that a step has removed, or brings anew. */
static void district_prune(struct district *district, const json_t *step, const struct zone *zones)
{
    json_auto_t *kept = json_copy(json_object_get(step, "ids"));
    for (size_t i = 0; i < json_array_size(json_object_get(step, "zones")); i++)
        json_object_del(kept, zones[i].terms.id);
    for (unsigned i = district->zones->len; i-- > 0;)
        if (!json_object_get(kept, g_array_index(district->zones, struct zone, i).terms.id))
            g_array_remove_index_fast(district->zones, i);
}

void zoning_apply(const json_t *step, struct zone *zones)
{
    struct district *district = district_for(g_intern_string(json_get_text(step, "city")));
    if (json_get_integer(step, "revision") <= district->revision)
        return;
    district->revision = json_get_integer(step, "revision");
    changes++;
    district_prune(district, step, zones);
    for (size_t i = 0; i < json_array_size(json_object_get(step, "zones")); i++) {
        g_array_append_val(district->zones, zones[i]);
        zones[i] = (struct zone){ 0 };
    }
    g_array_sort(district->zones, zone_by_id);

    g_array_set_size(district->ranks, 0);
    for (unsigned i = 0; i < district->zones->len; i++)
        if (zone_has_queue(&g_array_index(district->zones, struct zone, i).terms))
            g_array_append_val(district->ranks, g_array_index(district->zones, struct zone, i));
}

static const struct zone *array_zones(const GArray *array, size_t *count)
{
    *count = array ? array->len : 0;
    return array ? (const struct zone *)array->data : NULL;
}

const struct zone *zoning_list(const char *city, size_t *count)
{
    const struct district *district = district_find(city);
    return array_zones(district ? district->zones : NULL, count);
}

const struct zone *zoning_ranks(const char *city, size_t *count)
{
    const struct district *district = district_find(city);
    return array_zones(district ? district->ranks : NULL, count);
}

const struct zone *zoning_find(const char *city, const char *id)
{
    size_t count = 0;
    const struct zone *zones = zoning_list(city, &count);
    return count
               ? bsearch(&(struct zone){ .terms.id = id }, zones, count, sizeof *zones, zone_by_id)
               : NULL;
}

bool zone_holds(const struct zone *zone, struct point point)
{
    return point.lat >= zone->box.south && point.lat <= zone->box.north &&
           box_overlaps(zone->box, (struct box){ point.lat, point.lon, point.lat, point.lon }) &&
           shape_contains(zone->shape, point);
}

const struct zone *zoning_rank_at(const char *city, struct point point)
{
    size_t count = 0;
    const struct zone *ranks = zoning_ranks(city, &count);
    const struct zone *smallest = NULL;
    for (size_t i = 0; i < count; i++)
        if (zone_holds(&ranks[i], point) &&
            (!smallest || shape_area_m2(ranks[i].shape) < shape_area_m2(smallest->shape)))
            smallest = &ranks[i];
    return smallest;
}

json_t *zoning_at(const char *city, struct point point)
{
    size_t count = 0;
    const struct zone *zones = zoning_list(city, &count);
    json_t *found = json_array();
    for (size_t i = 0; i < count; i++)
        if (zone_holds(&zones[i], point))
            json_array_append(found, zones[i].settings);
    return found;
}
