/* Finds a point's city. Most cells lie wholly in one, so the answer is remembered by cell. */
#include "atlas.h"

#include "base/clock.h"
#include "core/record.h"
#include "settings.h"

enum { MEMO_SIZE = 1 << 18, OUTSIDE_PRECISION = 2, BLUR_MARGIN_M = 200 };
enum { MEMO_UNKNOWN, MEMO_ON_A_BORDER, MEMO_OUTSIDE, MEMO_FIRST_CITY };

struct memo {
    uint32_t cell;
    uint32_t answer;
};

/* Drivers stay filed under a city that has shrunk or gone until they next report. */
struct former {
    struct area_reach reach;
    int64_t until_ms;
};

static GArray *cities;
static GQueue formers;
static struct memo memos[MEMO_SIZE];

const struct city *atlas_cities(size_t *count)
{
    if (!cities)
        cities = g_array_new(false, false, sizeof(struct city));
    *count = cities->len;
    return (const struct city *)cities->data;
}

const struct city *atlas_find(const char *id)
{
    size_t count = 0;
    const struct city *all = atlas_cities(&count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].id, id) == 0)
            return &all[i];
    return NULL;
}

static int city_smallest_first(const void *one, const void *other)
{
    const struct city *a = one;
    const struct city *b = other;
    return a->area_m2 != b->area_m2 ? (a->area_m2 > b->area_m2) - (a->area_m2 < b->area_m2)
                                    : strcmp(a->id, b->id);
}

void atlas_remove(const char *id, int64_t revision)
{
    const struct city *city = atlas_find(id);
    if (!city || city->revision > revision)
        return;
    struct former former = { { city->id, city->box }, clock_steady_ms() + settings.fresh_s * 1000 };
    g_queue_push_tail(&formers, g_memdup2(&former, sizeof former));
    json_decref(city->settings);
    json_decref(city->neighbours);
    shape_free(city->shape);
    g_array_remove_index(cities, city - (const struct city *)cities->data);
    memset(memos, 0, sizeof memos);
}

void atlas_put(const char *id, int64_t revision, json_t *city_settings, struct shape *shape)
{
    atlas_remove(id, revision);
    if (atlas_find(id)) {
        json_decref(city_settings);
        shape_free(shape);
        return;
    }
    struct city city = { g_intern_string(id),  revision,        city_settings, shape,
                         shape_area_m2(shape), shape_box(shape) };
    g_array_append_val(cities, city);
    g_array_sort(cities, city_smallest_first);
    memset(memos, 0, sizeof memos);
}

void atlas_set_neighbours(const char *id, int64_t revision, json_t *near)
{
    struct city *city = (struct city *)atlas_find(id);
    if (city && city->revision == revision && !city->neighbours)
        city->neighbours = json_incref(near);
}

/* Of any two, the one that was loaded later knows whether they are near as they are now. */
json_t *atlas_neighbours(const struct city *city)
{
    size_t count = 0;
    const struct city *all = atlas_cities(&count);
    json_t *ids = json_array();
    for (const struct city *other = all; other < all + count; other++)
        if (json_get_integer(city->neighbours, other->id) == other->revision ||
            json_get_integer(other->neighbours, city->id) == city->revision)
            json_array_append_new(ids, json_string(other->id));
    return ids;
}

static uint32_t answer_at(struct point point)
{
    size_t count = 0;
    const struct city *all = atlas_cities(&count);
    const struct box spot = { point.lat, point.lon, point.lat, point.lon };
    for (size_t i = 0; i < count; i++)
        if (box_overlaps(all[i].box, spot) && shape_contains(all[i].shape, point))
            return MEMO_FIRST_CITY + i;
    return MEMO_OUTSIDE;
}

static uint32_t answer_for_cell(struct geohash cell)
{
    size_t count = 0;
    const struct city *all = atlas_cities(&count);
    struct box box = geohash_box(cell);
    struct point centre = geohash_centre(cell);
    double radius_m = 1 + fmax(point_distance_m(centre, (struct point){ box.south, box.west }),
                               point_distance_m(centre, (struct point){ box.north, box.west }));
    for (size_t i = 0; i < count; i++)
        if (box_overlaps(all[i].box, box) && shape_border_is_near(all[i].shape, centre, radius_m))
            return MEMO_ON_A_BORDER;
    return answer_at(centre);
}

const struct city *atlas_city_at(struct point point)
{
    struct geohash cell = geohash_encode(point, BUCKET_FINE);
    struct memo *memo = &memos[(cell.bits ^ cell.bits >> 18) % MEMO_SIZE];
    if (memo->cell != cell.bits || memo->answer == MEMO_UNKNOWN)
        *memo = (struct memo){ cell.bits, answer_for_cell(cell) };
    uint32_t answer = memo->answer == MEMO_ON_A_BORDER ? answer_at(point) : memo->answer;
    return answer == MEMO_OUTSIDE ? NULL
                                  : &g_array_index(cities, struct city, answer - MEMO_FIRST_CITY);
}

const char *atlas_outside_area(struct geohash cell)
{
    static char names[1 << 5 * OUTSIDE_PRECISION][OUTSIDE_PRECISION + 2];
    cell = geohash_ancestor(cell, OUTSIDE_PRECISION);
    char *name = names[cell.bits];
    if (!*name)
        stpcpy(stpcpy(name, "~"), geohash_name(cell).text);
    return name;
}

const char *atlas_area_at(struct point point)
{
    const struct city *city = atlas_city_at(point);
    return city ? city->id : atlas_outside_area(geohash_encode(point, OUTSIDE_PRECISION));
}

static void areas_add_if_near(GArray *areas, struct area_reach reach, struct point point,
                              double radius_m)
{
    if (box_distance_m(reach.box, point) <= radius_m + BLUR_MARGIN_M)
        g_array_append_val(areas, reach);
}

void atlas_cities_near(struct point point, double radius_m, GArray *areas)
{
    size_t count = 0;
    const struct city *all = atlas_cities(&count);
    for (size_t i = 0; i < count; i++)
        areas_add_if_near(areas, (struct area_reach){ all[i].id, all[i].box }, point, radius_m);

    while (formers.head && ((struct former *)formers.head->data)->until_ms < clock_steady_ms())
        g_free(g_queue_pop_head(&formers));
    for (const GList *link = formers.head; link; link = link->next)
        areas_add_if_near(areas, ((struct former *)link->data)->reach, point, radius_m);
}
