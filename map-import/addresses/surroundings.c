/* Fills in what an object's own tags leave out, from the things that lie near it. */
#include "base/kd_tree.h"
#include "map-import/addresses/draft.h"
#include "map-import/addresses/tags.h"

enum { STREET_WITHIN_M = 100, LOCALITY_WITHIN_M = 3000, TERMINAL_WITHIN_M = 3000 };
enum { LOCALITIES_COMPARED = 4 };

typedef bool (*tags_test)(const char *const *tags);

static bool is_settlement(const char *const *tags)
{
    return osm_value_is(osm_tag(tags, "place"),
                        "city town village hamlet borough suburb quarter neighbourhood");
}

static bool is_terminal(const char *const *tags)
{
    return osm_value_is(osm_tag(tags, "aeroway"), "terminal");
}

/* Returns a tree of the spots that pass the test, or of all of them if there is no test. */
static struct kd_tree tree_new(struct arena *arena, const GArray *spots, tags_test test)
{
    struct kd_point *points = ARENA_NEW(arena, struct kd_point, spots->len);
    size_t count = 0;
    for (size_t i = 0; i < spots->len; i++)
        if (!test || test(spot_at(spots, i)->tags))
            points[count++] = kd_point_at(map_point_degrees(spot_at(spots, i)->at), i);
    return kd_tree_build(points, count);
}

static const struct spot *spot_nearest(struct kd_tree tree, const GArray *spots,
                                       struct map_point at, double within_m)
{
    struct neighbour found;
    if (kd_tree_nearest(tree, kd_point_at(map_point_degrees(at), 0), within_m, 1, &found) == 0)
        return NULL;
    return spot_at(spots, found.item);
}

static void spot_add_street(struct spot *spot, struct kd_tree tree, const GArray *roads)
{
    const struct spot *road =
        spot->street ? NULL : spot_nearest(tree, roads, spot->at, STREET_WITHIN_M);
    if (road)
        spot->street = road->street;
}

/* Far from any named road, a house is numbered within the smallest area that it names. */
static void house_add_area(struct spot *house)
{
    static const char *const keys[] = { "addr:hamlet", "addr:neighbourhood", "addr:quarter",
                                        "addr:suburb", "addr:city" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !house->street; i++)
        house->street = tags_text(house->tags, keys[i]);
}

void surroundings_add_streets(struct draft *draft)
{
    auto_arena arena = { 0 };
    struct kd_tree tree = tree_new(&arena, draft->road_spots, NULL);
    for (size_t i = 0; i < draft->house_spots->len; i++) {
        struct spot *house = spot_at(draft->house_spots, i);
        spot_add_street(house, tree, draft->road_spots);
        house_add_area(house);
        draft->without_street += !house->street;
    }
    for (size_t i = 0; i < draft->place_spots->len; i++) {
        struct spot *place = spot_at(draft->place_spots, i);
        if (!osm_value_is(tags_place_key(place->tags), "place aeroway"))
            spot_add_street(place, tree, draft->road_spots);
    }
}

/* Prefers a settlement that the site's own addresses name to one that is merely nearer. */
static const char *site_settlement(const struct draft *draft, const struct address_site *site,
                                   struct kd_tree tree)
{
    struct neighbour found[LOCALITIES_COMPARED];
    size_t count = kd_tree_nearest(tree, kd_point_at(map_point_degrees(site->at), 0),
                                   LOCALITY_WITHIN_M, LOCALITIES_COMPARED, found);
    for (size_t i = 0; i < count; i++) {
        const char *name = tags_name(spot_at(draft->place_spots, found[i].item)->tags);
        if (list_has(draft->texts->data + site->regions, name))
            return name;
    }
    return count > 0 ? tags_name(spot_at(draft->place_spots, found[0].item)->tags) : NULL;
}

void surroundings_add_localities(struct draft *draft)
{
    auto_arena arena = { 0 };
    struct kd_tree tree = tree_new(&arena, draft->place_spots, is_settlement);
    for (size_t i = 0; i < draft->sites->len; i++) {
        struct address_site *site = draft_site(draft, i);
        const char *regions = draft->texts->data + site->regions;
        g_autofree char *region = g_strndup(regions, strcspn(regions, "\n"));
        const char *settlement = site_settlement(draft, site, tree);
        site->locality = draft_text(draft, settlement ? settlement : region);
    }
}

/* The middle of an airport is on a runway, where no car can go. */
void surroundings_move_airports(struct draft *draft)
{
    auto_arena arena = { 0 };
    struct kd_tree tree = tree_new(&arena, draft->place_spots, is_terminal);
    for (size_t i = 0; i < draft->place_spots->len; i++) {
        struct spot *place = spot_at(draft->place_spots, i);
        if (!osm_value_is(osm_tag(place->tags, "aeroway"), "aerodrome"))
            continue;
        const struct spot *terminal =
            spot_nearest(tree, draft->place_spots, place->at, TERMINAL_WITHIN_M);
        place->at = terminal ? terminal->at : place->at;
    }
}
