/* Holds the cities, and finds the one that a point is in. Most geohash cells lie wholly in one city
 * or in none, so the answer is cached by cell, and only points near a border need a polygon
 * test. */
#include "cities/city_index.h"

#include "base/clock.h"
#include "cities/boundary.h"
#include "cities/zone_index.h"
#include "settings.h"

enum { CACHE_SIZE = 1 << 18, CACHED_PRECISION = 6, OUTSIDE_PRECISION = 2, BLUR_MARGIN_M = 200 };
enum { CELL_UNKNOWN, CELL_ON_A_BORDER, CELL_OUTSIDE, CELL_IN_FIRST_CITY };

struct cached_cell {
    uint32_t cell;
    uint32_t answer;
};

/* The old bounds of a city that has changed or been deleted. Its drivers stay filed under it until
 * they next report, so searches go on looking there for as long as a fix stays fresh. */
struct retired_city {
    struct area_bounds reach;
    int64_t until_ms;
};

static GArray *cities;
static struct city **by_id;
static GQueue retired_cities;
static struct cached_cell cell_cache[CACHE_SIZE];

const struct city *cities_by_size(size_t *count)
{
    if (!cities)
        cities = g_array_new(false, false, sizeof(struct city));
    *count = cities->len;
    return (const struct city *)cities->data;
}

const struct city *const *cities_by_id(size_t *count)
{
    cities_by_size(count);
    return (const struct city *const *)by_id;
}

static int city_by_id(const void *one, const void *other)
{
    return strcmp((*(struct city *const *)one)->id, (*(struct city *const *)other)->id);
}

static struct city *city_find_writable(const char *id)
{
    const struct city *wanted = &(struct city){ id };
    struct city **found =
        by_id ? bsearch(&wanted, by_id, cities->len, sizeof(void *), city_by_id) : NULL;
    return found ? *found : NULL;
}

const struct city *city_find(const char *id)
{
    return city_find_writable(id);
}

static int city_smallest_first(const void *one, const void *other)
{
    const struct city *a = one;
    const struct city *b = other;
    return a->area_m2 != b->area_m2 ? (a->area_m2 > b->area_m2) - (a->area_m2 < b->area_m2)
                                    : strcmp(a->id, b->id);
}

/* A class's tariff is stored with only what it sets itself. The rest comes from the city's. */
static void class_tariffs_inherit(json_t *settings)
{
    const json_t *tariffs = json_object_get(settings, "class_tariffs");
    for (size_t i = 0; i < json_array_size(tariffs); i++)
        json_object_update_missing(json_array_get(tariffs, i), json_object_get(settings, "tariff"));
}

struct city city_load(const json_t *change)
{
    struct city city = { g_intern_string(json_get_text(change, "id")),
                         json_get_integer(change, "revision"),
                         json_incref(json_object_get(change, "settings")) };
    city.shape = city.settings ? shape_of_stored(json_get_text(change, "shape")) : NULL;
    if (!city.shape)
        return city;
    city.text = text_with_extent(city.settings, city.shape);
    class_tariffs_inherit(city.settings);
    city.area_m2 = shape_area_m2(city.shape);
    city.box = shape_box(city.shape);
    city.neighbours = g_ptr_array_new_null_terminated(0, NULL, true);
    return city;
}

void city_clear(void *city)
{
    struct city *cleared = city;
    g_clear_pointer(&cleared->settings, json_decref);
    g_clear_pointer(&cleared->shape, shape_free);
    g_clear_pointer(&cleared->text, g_free);
    g_clear_pointer(&cleared->neighbours, g_ptr_array_unref);
}

/* The city stays in the array, without a shape, until cities_rebuild() drops it. */
static void city_retire(struct city *city)
{
    struct retired_city retired_city = { { city->id, city->box },
                                         clock_steady_ms() + settings.fresh_s * 1000 };
    g_queue_push_tail(&retired_cities, g_memdup2(&retired_city, sizeof retired_city));
    for (unsigned i = 0; i < city->neighbours->len; i++)
        g_ptr_array_remove(city_find_writable(city->neighbours->pdata[i])->neighbours,
                           (char *)city->id);
    city_clear(city);
}

/* Takes over an array of the new cities, adds those that remain, and makes it the index. */
static void cities_rebuild(GArray *rebuilt)
{
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    for (size_t i = 0; i < count; i++)
        if (all[i].shape)
            g_array_append_val(rebuilt, all[i]);
    g_array_sort(rebuilt, city_smallest_first);
    g_array_unref(cities);
    cities = rebuilt;

    by_id = g_renew(struct city *, by_id, cities->len + 1);
    for (unsigned i = 0; i < cities->len; i++)
        by_id[i] = &g_array_index(cities, struct city, i);
    qsort(by_id, cities->len, sizeof(void *), city_by_id);
    memset(cell_cache, 0, sizeof cell_cache);
}

void city_index_apply(struct city *changed, size_t count)
{
    GArray *added = g_array_new(false, false, sizeof(struct city));
    for (struct city *city = changed; city < changed + count; city++) {
        struct city *known = city_find_writable(city->id);
        /* A deletion carries the revision that was deleted, so an equal revision counts too. */
        if (known &&
            (city->shape ? known->revision >= city->revision : known->revision > city->revision))
            continue;
        if (known)
            city_retire(known);
        if (city->shape)
            g_array_append_vals(added, city, 1);
        else
            zone_index_forget(city->id);
        *city = (struct city){ 0 };
    }
    cities_rebuild(added);
}

const struct city *cities_retain(const struct city *all, size_t count, struct arena *arena)
{
    struct city *held = ARENA_NEW(arena, struct city, count);
    for (size_t i = 0; i < count; i++)
        held[i] =
            (struct city){ all[i].id, all[i].revision,
                           json_keep(arena, json_incref(all[i].settings)),
                           arena_own(arena, shape_retain(all[i].shape), (GDestroyNotify)shape_free),
                           .box = all[i].box };
    return held;
}

static struct city *city_if_unchanged(const struct city *held)
{
    struct city *city = city_find_writable(held->id);
    return city && city->revision == held->revision ? city : NULL;
}

/* Two requests may have compared the same cities, so the id may be in the list already. */
static void ids_insert(GPtrArray *ids, const char *id)
{
    unsigned low = 0;
    for (unsigned high = ids->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (strcmp(ids->pdata[middle], id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == ids->len || ids->pdata[low] != id)
        g_ptr_array_insert(ids, (int)low, (char *)id);
}

void city_index_add_neighbours(const struct city *one, const struct city *other)
{
    one = city_if_unchanged(one);
    other = city_if_unchanged(other);
    if (!one || !other)
        return;
    ids_insert(one->neighbours, other->id);
    ids_insert(other->neighbours, one->id);
}

void city_index_neighbours_found(const struct city *held)
{
    struct city *city = city_if_unchanged(held);
    if (city)
        city->knows_neighbours = true;
}

/* An answer is CELL_OUTSIDE, or CELL_IN_FIRST_CITY plus the city's index. */
static uint32_t answer_at(struct point point)
{
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    const struct box spot = { point.lat, point.lon, point.lat, point.lon };
    for (size_t i = 0; i < count; i++)
        if (box_overlaps(all[i].box, spot) && shape_contains(all[i].shape, point))
            return CELL_IN_FIRST_CITY + i;
    return CELL_OUTSIDE;
}

static uint32_t answer_for_cell(struct geohash cell)
{
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    struct box box = geohash_box(cell);
    struct point centre = geohash_centre(cell);
    double radius_m = 1 + fmax(point_distance_m(centre, (struct point){ box.south, box.west }),
                               point_distance_m(centre, (struct point){ box.north, box.west }));
    for (size_t i = 0; i < count; i++)
        if (box_overlaps(all[i].box, box) && shape_border_is_near(all[i].shape, centre, radius_m))
            return CELL_ON_A_BORDER;
    return answer_at(centre);
}

const struct city *city_at(struct point point)
{
    struct geohash cell = geohash_encode(point, CACHED_PRECISION);
    struct cached_cell *cached_cell = &cell_cache[(cell.bits ^ cell.bits >> 18) % CACHE_SIZE];
    if (cached_cell->cell != cell.bits || cached_cell->answer == CELL_UNKNOWN)
        *cached_cell = (struct cached_cell){ cell.bits, answer_for_cell(cell) };
    uint32_t answer =
        cached_cell->answer == CELL_ON_A_BORDER ? answer_at(point) : cached_cell->answer;
    return answer == CELL_OUTSIDE
               ? NULL
               : &g_array_index(cities, struct city, answer - CELL_IN_FIRST_CITY);
}

/* Returns the area of those drivers in the cell who are in no city. */
static const char *area_outside_cities(struct geohash cell)
{
    static char names[1 << 5 * OUTSIDE_PRECISION][OUTSIDE_PRECISION + 2];
    char *name = names[cell.bits];
    if (!*name)
        stpcpy(stpcpy(name, "~"), geohash_name(cell).text);
    return name;
}

const char *area_at(struct point point)
{
    const struct city *city = city_at(point);
    return city ? city->id : area_outside_cities(geohash_encode(point, OUTSIDE_PRECISION));
}

bool area_is_within(const struct area_bounds *bounds, struct point point, double radius_m)
{
    return box_distance_m(bounds->box, point) <= radius_m + BLUR_MARGIN_M;
}

/* `reach` rules out most areas with no trigonometry. */
struct circle {
    struct point centre;
    double radius_m;
    struct box reach;
};

static void areas_add_if_near(GArray *areas, struct area_bounds bounds, const struct circle *circle)
{
    if (box_overlaps(circle->reach, bounds.box) &&
        area_is_within(&bounds, circle->centre, circle->radius_m))
        g_array_append_val(areas, bounds);
}

static void areas_add_outside(GArray *areas, const struct circle *circle)
{
    struct box reach = circle->reach;
    struct point corner = { fmax(reach.south, -90), reach.west };
    struct geohash row = geohash_encode(corner, OUTSIDE_PRECISION);
    for (;; row = geohash_beside(row, 1, 0)) {
        struct geohash cell = row;
        do {
            struct area_bounds bounds = { area_outside_cities(cell), geohash_box(cell), true };
            if (!box_overlaps(reach, bounds.box))
                break;
            areas_add_if_near(areas, bounds, circle);
            cell = geohash_beside(cell, 0, 1);
        } while (!geohash_equals(cell, row));
        if (geohash_box(row).north >= fmin(reach.north, 90))
            return;
    }
}

void areas_near(struct point point, double radius_m, GArray *areas)
{
    struct circle circle = { point, radius_m, box_around(point, radius_m + BLUR_MARGIN_M) };
    areas_add_outside(areas, &circle);
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    for (size_t i = 0; i < count; i++)
        areas_add_if_near(areas, (struct area_bounds){ all[i].id, all[i].box }, &circle);

    while (retired_cities.head &&
           ((struct retired_city *)retired_cities.head->data)->until_ms < clock_steady_ms())
        g_free(g_queue_pop_head(&retired_cities));
    for (const GList *link = retired_cities.head; link; link = link->next)
        areas_add_if_near(areas, ((struct retired_city *)link->data)->reach, &circle);
}
