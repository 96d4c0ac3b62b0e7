/* Opens a layer of addresses, and builds the parts of its index that concern places on the map. */
#include "core/addresses/index.h"

#include "core/addresses/house_numbers.h"
#include "core/addresses/labels.h"
#include "roads/layers/layer.h"

/* What riders ask for most comes first. The costs are on the scale of those in match.c. A category
 * takes the first row that it begins with. */
static const struct {
    const char *category;
    float cost;
} category_costs[] = {
    { "aeroway=aerodrome", 0 },   { "aeroway=terminal", 0.4F },
    { "place=city", 0.3F },       { "place=town", 0.3F },
    { "place=", 0.5F },           { "railway=station", 0.6F },
    { "amenity=hospital", 0.6F }, { "amenity=bus_station", 0.6F },
    { "amenity=ferry", 0.6F },    { "amenity=university", 0.7F },
    { "leisure=stadium", 0.6F },  { "shop=mall", 0.6F },
    { "tourism=hotel", 0.7F },    { "tourism=artwork", 1.2F },
    { "public_transport", 1.2F }, { "highway=bus_stop", 1.2F },
    { "amenity=bicycle", 1.3F },  { "", 0.9F },
};

#define STREET_COST 0.2F
#define AIRSTRIP_COST 1.3F
#define NOTABLE_BONUS 0.3F

static float site_cost(const struct address_index *index, const struct address_site *site)
{
    if (site->category == 0)
        return STREET_COST;
    if (g_str_equal(index->texts + site->category, "aeroway=aerodrome") &&
        !(site->flags & ADDRESS_SITE_HAS_IATA_CODE))
        return AIRSTRIP_COST;
    size_t row = 0;
    while (!g_str_has_prefix(index->texts + site->category, category_costs[row].category))
        row++;
    return category_costs[row].cost - (site->flags & ADDRESS_SITE_IS_NOTABLE ? NOTABLE_BONUS : 0);
}

static void layer_read(struct address_index *index, GBytes *layer)
{
    size_t text_bytes = 0;
    arena_own(&index->arena, g_bytes_ref(layer), (GDestroyNotify)g_bytes_unref);
    index->texts = layer_items(layer, ADDRESS_TEXTS, 1, &text_bytes);
    index->sites = layer_items(layer, ADDRESS_SITES, sizeof *index->sites, &index->site_count);
    index->houses = layer_items(layer, ADDRESS_HOUSES, sizeof *index->houses, &index->house_count);
    index->road_points = layer_items(layer, ADDRESS_ROAD_POINTS, sizeof *index->road_points,
                                     &index->road_point_count);
}

/* Widens the street to reach the point, and returns the point for a tree. */
static struct kd_point street_reach(struct address_index *index, uint32_t street,
                                    struct map_point at, size_t item)
{
    struct site_entry *entry = &index->site_entries[street];
    entry->radius_m = fmaxf(entry->radius_m, map_point_distance_m(index->sites[street].at, at));
    return kd_point_at(map_point_degrees(at), item);
}

static void index_add_house_tree(struct address_index *index)
{
    struct kd_point *points = ARENA_NEW(&index->arena, struct kd_point, index->house_count);
    for (size_t i = 0; i < index->house_count; i++)
        points[i] = street_reach(index, index->houses[i].street, index->houses[i].at, i);
    index->house_tree = kd_tree_build(points, index->house_count);
}

static void index_add_door_tree(struct address_index *index)
{
    size_t count = 0;
    struct kd_point *points =
        ARENA_NEW(&index->arena, struct kd_point, index->house_count + index->site_count);
    for (size_t i = 0; i < index->house_count; i++)
        if (memcmp(&index->houses[i].door, &index->houses[i].at, sizeof(struct map_point)) != 0)
            points[count++] = kd_point_at(map_point_degrees(index->houses[i].door), i);
    for (uint32_t i = 0; i < index->site_count; i++)
        if (!site_is_street(index, i))
            points[count++] =
                kd_point_at(map_point_degrees(index->sites[i].at), index->house_count + i);
    index->door_tree = kd_tree_build(points, count);
}

static void index_add_road_tree(struct address_index *index)
{
    struct kd_point *points = ARENA_NEW(&index->arena, struct kd_point, index->road_point_count);
    for (uint32_t i = 0; i < index->road_point_count; i++) {
        const struct address_road_point *point = &index->road_points[i];
        struct range *range = &index->site_entries[point->street].road_points;
        *range = (struct range){ range_is_empty(*range) ? i : range->first, i + 1 };
        points[i] = street_reach(index, point->street, point->at, i);
    }
    index->road_tree = kd_tree_build(points, index->road_point_count);
}

struct address_index *address_index_open(GBytes *layer)
{
    struct address_index *index = g_new0(struct address_index, 1);
    layer_read(index, layer);
    index->site_entries = ARENA_NEW(&index->arena, struct site_entry, index->site_count);
    for (size_t i = 0; i < index->site_count; i++)
        index->site_entries[i].cost = site_cost(index, &index->sites[i]);
    index_add_names(index);
    index_add_house_numbers(index);
    index_prepare_labels(index);
    index_add_house_tree(index);
    index_add_door_tree(index);
    index_add_road_tree(index);
    return index;
}

void address_index_close(struct address_index *index)
{
    arena_clear(&index->arena);
    g_free(index);
}
