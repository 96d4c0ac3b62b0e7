/* Joins road points and houses into streets. The map is divided into square cells, and the spots of
 * one name make one street as far as their cells touch. So a street's many ways become one result,
 * while the High Streets of two villages stay apart. */
#include "map-import/addresses/draft.h"
#include "map-import/addresses/tags.h"

enum { CELL_M = 300, SAME_HOUSE_M = 100 };

struct cell {
    const char *name; /* without case; equal names are the same pointer */
    int32_t row, column;
    struct street *street;
};

struct street {
    GPtrArray *roads, *houses; /* of struct spot */
};

struct joining {
    struct arena arena;
    GStringChunk *names;
    GHashTable *cells;
    GPtrArray *streets;
    double lon_scale;
};

static guint cell_hash(const void *item)
{
    const struct cell *cell = item;
    return g_direct_hash(cell->name) + (guint)cell->row * 2654435761U +
           (guint)cell->column * 40503U;
}

static gboolean cell_equal(const void *one_item, const void *other_item)
{
    const struct cell *one = one_item, *other = other_item;
    return one->name == other->name && one->row == other->row && one->column == other->column;
}

static const char *name_key(struct joining *joining, const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return g_string_chunk_insert_const(joining->names, folded);
}

static struct cell *cell_at(struct joining *joining, const char *name, struct map_point at)
{
    double cells_per_step = METRES_PER_MAP_STEP / CELL_M;
    struct cell key = { name, (int32_t)floor(at.lat * cells_per_step),
                        (int32_t)floor(at.lon * cells_per_step * joining->lon_scale) };
    struct cell *cell = g_hash_table_lookup(joining->cells, &key);
    if (!cell) {
        cell = g_memdup2(&key, sizeof key);
        g_hash_table_add(joining->cells, cell);
    }
    return cell;
}

/* Returns each spot's cell, or NULL for a spot that has no street. */
static struct cell **cells_find(struct joining *joining, const GArray *spots)
{
    struct cell **cells = ARENA_NEW(&joining->arena, struct cell *, spots->len);
    for (size_t i = 0; i < spots->len; i++) {
        const struct spot *spot = spot_at(spots, i);
        if (!spot->street)
            continue;
        bool is_same = i > 0 && spot[-1].street == spot->street;
        const char *name = is_same ? cells[i - 1]->name : name_key(joining, spot->street);
        cells[i] = cell_at(joining, name, spot->at);
    }
    return cells;
}

static struct street *street_new(struct joining *joining)
{
    struct street *street = ARENA_NEW(&joining->arena, struct street, 1);
    GDestroyNotify unref = (GDestroyNotify)g_ptr_array_unref;
    street->roads = arena_own(&joining->arena, g_ptr_array_new(), unref);
    street->houses = arena_own(&joining->arena, g_ptr_array_new(), unref);
    g_ptr_array_add(joining->streets, street);
    return street;
}

/* Returns the cell's street. A new street spreads to every cell that it can reach. */
static struct street *cell_street(struct joining *joining, struct cell *first)
{
    if (first->street)
        return first->street;
    first->street = street_new(joining);
    GQueue waiting = G_QUEUE_INIT;
    for (struct cell *cell = first; cell; cell = g_queue_pop_head(&waiting))
        for (int i = 0; i < 9; i++) {
            struct cell key = { cell->name, cell->row + i / 3 - 1, cell->column + i % 3 - 1 };
            struct cell *next = g_hash_table_lookup(joining->cells, &key);
            if (next && !next->street) {
                next->street = first->street;
                g_queue_push_tail(&waiting, next);
            }
        }
    return first->street;
}

/* Returns the position of the spot nearest to their mean, which itself may lie off the street. */
static struct map_point spots_middle(const GPtrArray *spots)
{
    struct spot *const *all = (struct spot *const *)spots->pdata;
    double lat = 0, lon = 0, least = INFINITY;
    for (size_t i = 0; i < spots->len; i++) {
        lat += (double)all[i]->at.lat / spots->len;
        lon += (double)all[i]->at.lon / spots->len;
    }
    struct map_point middle = { 0 };
    for (size_t i = 0; i < spots->len; i++) {
        double distance = pow(all[i]->at.lat - lat, 2) + pow(all[i]->at.lon - lon, 2);
        middle = distance < least ? all[i]->at : middle;
        least = MIN(least, distance);
    }
    return middle;
}

static void street_add_site(struct draft *draft, const struct street *street)
{
    const GPtrArray *course = street->roads->len > 0 ? street->roads : street->houses;
    g_autoptr(GString) names = g_string_new(((struct spot *)course->pdata[0])->street);
    g_autoptr(GString) regions = g_string_new("");
    struct spot *const *roads = (struct spot *const *)street->roads->pdata;
    for (size_t i = 0; i < street->roads->len; i++)
        if (i == 0 || roads[i]->tags != roads[i - 1]->tags)
            list_add_names(names, roads[i]->tags);
    for (size_t i = 0; i < street->houses->len; i++)
        list_add_regions(regions, ((struct spot *)street->houses->pdata[i])->tags);
    struct address_site site = { spots_middle(course), draft_text(draft, names->str),
                                 .regions = draft_text(draft, regions->str) };
    g_array_append_val(draft->sites, site);
}

/* A building and each shop in it often carry the same address, which is kept once. */
static void street_add_houses(struct draft *draft, const struct street *street, uint32_t index)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < street->houses->len; i++) {
        struct spot *spot = street->houses->pdata[i];
        const struct spot *twin = g_hash_table_lookup(kept, spot->number);
        if (twin && map_point_distance_m(twin->at, spot->at) <= SAME_HOUSE_M)
            continue;
        g_hash_table_insert(kept, (void *)spot->number, spot);
        struct address_house house = { spot->at, index, draft_text(draft, spot->number),
                                       spot->door };
        g_array_append_val(draft->houses, house);
    }
}

static void street_add(struct draft *draft, const struct street *street)
{
    uint32_t index = draft->sites->len;
    street_add_site(draft, street);
    if (street->houses->len > 0)
        street_add_houses(draft, street, index);
    for (size_t i = 0; i < street->roads->len; i++) {
        struct address_road_point point = { ((struct spot *)street->roads->pdata[i])->at, index };
        g_array_append_val(draft->road_points, point);
    }
}

static void spots_join(struct joining *joining, const GArray *roads, const GArray *houses)
{
    struct cell **road_cells = cells_find(joining, roads);
    struct cell **house_cells = cells_find(joining, houses);
    for (size_t i = 0; i < roads->len; i++)
        g_ptr_array_add(cell_street(joining, road_cells[i])->roads, spot_at(roads, i));
    for (size_t i = 0; i < houses->len; i++)
        if (house_cells[i])
            g_ptr_array_add(cell_street(joining, house_cells[i])->houses, spot_at(houses, i));
}

void streets_make(struct draft *draft)
{
    const GArray *some = draft->road_spots->len > 0 ? draft->road_spots : draft->house_spots;
    if (some->len == 0)
        return;
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    g_autoptr(GHashTable) cells = g_hash_table_new_full(cell_hash, cell_equal, g_free, NULL);
    g_autoptr(GPtrArray) streets = g_ptr_array_new();
    struct joining joining = {
        { 0 }, names, cells, streets, map_point_lon_scale(spot_at(some, 0)->at)
    };
    spots_join(&joining, draft->road_spots, draft->house_spots);
    for (size_t i = 0; i < streets->len; i++)
        street_add(draft, streets->pdata[i]);
    arena_clear(&joining.arena);
}
