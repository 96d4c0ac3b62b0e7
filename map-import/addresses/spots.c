/* Finds the houses, the named roads and the named places among an extract's objects. */
#include "map-import/addresses/draft.h"
#include "map-import/addresses/tags.h"

enum { NUMBER_BYTES_MAX = 40, INTERPOLATED_MAX = 500 };

struct gathering {
    struct draft *draft;
    const struct extract *extract;
    GHashTable *associated; /* from an object's tags to the street that a relation gives it */
};

/* The mean of an outline, in which each piece counts by its length. It suits an outline that the
 * extract has cut, or that is made of several ways, as well as a whole one. */
struct centre {
    double lat, lon, weight;
};

static const struct osm_node *way_node(const struct extract *extract, const struct osm_way *way,
                                       size_t index)
{
    return way->nodes[index] == OSM_MISSING ? NULL : extract_node(extract, way->nodes[index]);
}

static void centre_add(struct centre *centre, struct map_point at, double weight)
{
    centre->lat += at.lat * weight;
    centre->lon += at.lon * weight;
    centre->weight += weight;
}

static void centre_add_way(struct centre *centre, const struct extract *extract,
                           const struct osm_way *way)
{
    const struct osm_node *previous = NULL;
    for (size_t i = 0; i < way->node_count; i++) {
        const struct osm_node *node = way_node(extract, way, i);
        if (node && previous)
            centre_add(centre, point_between(previous->at, node->at, 0.5),
                       map_point_distance_m(previous->at, node->at));
        else if (node)
            centre_add(centre, node->at, 1e-6); /* It may be the only one left. */
        previous = node;
    }
}

static const char *house_street(struct gathering *gathering, const char *const *tags)
{
    const char *street = tags_text(tags, "addr:street");
    street = street ? street : g_hash_table_lookup(gathering->associated, tags);
    street = street ? street : tags_text(tags, "addr:place");
    if (street || !tags_text(tags, "addr:block_number"))
        return street;
    /* Japan numbers houses within blocks, and blocks within neighbourhoods. */
    const char *quarter = tags_text(tags, "addr:quarter");
    const char *neighbourhood = tags_text(tags, "addr:neighbourhood");
    if (quarter && neighbourhood)
        return arena_printf(&gathering->draft->arena, "%s%s", quarter, neighbourhood);
    return quarter ? quarter : neighbourhood;
}

static void house_add(struct draft *draft, struct spot house, const char *number)
{
    const char *block = tags_text(house.tags, "addr:block_number");
    house.number = block ? arena_printf(&draft->arena, "%s-%s", block, number) : number;
    if (*number && strlen(house.number) <= NUMBER_BYTES_MAX)
        g_array_append_val(draft->house_spots, house);
    else
        draft->unreadable++;
}

static void houses_add(struct draft *draft, struct spot house)
{
    if (!strpbrk(house.number, ";,")) {
        house_add(draft, house, house.number);
        return;
    }
    char **numbers = arena_own(&draft->arena, g_strsplit_set(house.number, ";,", -1),
                               (GDestroyNotify)g_strfreev);
    for (char **number = numbers; *number; number++)
        if (*g_strstrip(*number))
            house_add(draft, house, *number);
}

static bool object_is_place(const char *const *tags)
{
    return tags_name(tags) && tags_place_key(tags);
}

static bool object_is_wanted(const char *const *tags)
{
    return osm_tag(tags, "addr:housenumber") || object_is_place(tags);
}

static void object_add(struct gathering *gathering, const char *const *tags, struct map_point at)
{
    struct spot spot = { at, tags, house_street(gathering, tags),
                         tags_text(tags, "addr:housenumber") };
    if (spot.number)
        houses_add(gathering->draft, spot);
    else if (osm_tag(tags, "addr:housenumber"))
        gathering->draft->unreadable++;
    if (object_is_place(tags))
        g_array_append_val(gathering->draft->place_spots, spot);
}

static void area_add(struct gathering *gathering, const char *const *tags, struct centre centre)
{
    if (centre.weight > 0)
        object_add(gathering, tags,
                   (struct map_point){ (int32_t)lrint(centre.lat / centre.weight),
                                       (int32_t)lrint(centre.lon / centre.weight) });
}

/* Adds copies of the spot from one node to the next, the first of them `*ahead_m` along. */
static void road_add_piece(struct draft *draft, struct spot spot, struct map_point to,
                           double *ahead_m)
{
    struct map_point from = spot.at;
    double length_m = map_point_distance_m(from, to);
    while (*ahead_m < length_m) {
        spot.at = point_between(from, to, *ahead_m / length_m);
        g_array_append_val(draft->road_spots, spot);
        *ahead_m += ADDRESS_ROAD_POINT_SPACING_M;
    }
    *ahead_m -= length_m;
}

static void road_add(struct draft *draft, const struct osm_way *way, const char *name)
{
    double ahead_m = 0;
    for (size_t i = 0; i < way->node_count; i++) {
        const struct osm_node *node = way_node(draft->extract, way, i);
        if (!node)
            continue;
        const struct osm_node *next =
            i + 1 < way->node_count ? way_node(draft->extract, way, i + 1) : NULL;
        struct spot spot = { node->at, way->tags, name };
        if (next)
            road_add_piece(draft, spot, next->at, &ahead_m);
        else
            g_array_append_val(draft->road_spots, spot);
    }
}

/* Returns the node's house number if that is a plain number, or else 0. */
static int node_number(const struct osm_node *node)
{
    const char *text = node ? osm_tag(node->tags, "addr:housenumber") : NULL;
    guint64 number = 0;
    return text && g_ascii_string_to_unsigned(text, 10, 1, 999999, &number, NULL) ? (int)number : 0;
}

static void interpolation_add_between(struct gathering *gathering, const struct osm_node *from,
                                      const struct osm_node *to, int step)
{
    int first = node_number(from), span = node_number(to) - first;
    if (abs(span) > INTERPOLATED_MAX * step)
        return;
    struct spot house = { .tags = from->tags, .street = house_street(gathering, from->tags) };
    for (int ahead = step; ahead < abs(span); ahead += step) {
        house.at = point_between(from->at, to->at, (double)ahead / abs(span));
        house_add(
            gathering->draft, house,
            arena_printf(&gathering->draft->arena, "%d", first + (span < 0 ? -ahead : ahead)));
    }
}

/* Such a way stands for the row of houses between its numbered nodes. */
static void interpolation_add(struct gathering *gathering, const struct osm_way *way, int step)
{
    const struct osm_node *previous = NULL;
    for (size_t i = 0; i < way->node_count; i++) {
        const struct osm_node *node = way_node(gathering->extract, way, i);
        if (node_number(node) == 0)
            continue;
        if (previous)
            interpolation_add_between(gathering, previous, node, step);
        previous = node;
    }
}

static void way_gather(struct gathering *gathering, const struct osm_way *way)
{
    const char *road = tags_road_name(way->tags);
    const char *interpolation = osm_tag(way->tags, "addr:interpolation");
    if (road)
        road_add(gathering->draft, way, road);
    if (osm_value_is(interpolation, "odd even all"))
        interpolation_add(gathering, way, osm_value_is(interpolation, "all") ? 1 : 2);
    if (!road && object_is_wanted(way->tags)) {
        struct centre centre = { 0 };
        centre_add_way(&centre, gathering->extract, way);
        area_add(gathering, way->tags, centre);
    }
}

static void relation_gather(struct gathering *gathering, const struct osm_relation *relation)
{
    if (!osm_value_is(osm_tag(relation->tags, "type"), "multipolygon building site") ||
        !object_is_wanted(relation->tags))
        return;
    struct centre centre = { 0 };
    for (size_t i = 0; i < relation->member_count; i++) {
        const struct osm_member *member = &relation->members[i];
        if (member->kind == OSM_WAY && member->index != OSM_MISSING)
            centre_add_way(&centre, gathering->extract,
                           extract_way(gathering->extract, member->index));
    }
    area_add(gathering, relation->tags, centre);
}

static const char *const *member_tags(const struct extract *extract,
                                      const struct osm_member *member)
{
    static const char *const none[] = { NULL };
    if (member->index == OSM_MISSING)
        return none;
    return member->kind == OSM_NODE ? extract_node(extract, member->index)->tags
                                    : extract_way(extract, member->index)->tags;
}

/* Some mappers list a street's houses in a relation instead of naming the street on each. */
static void relation_associate(struct gathering *gathering, const struct osm_relation *relation)
{
    if (!osm_value_is(osm_tag(relation->tags, "type"), "associatedStreet street"))
        return;
    const char *street = tags_name(relation->tags);
    for (size_t i = 0; i < relation->member_count && !street; i++)
        street = tags_road_name(member_tags(gathering->extract, &relation->members[i]));
    for (size_t i = 0; i < relation->member_count && street; i++)
        g_hash_table_insert(gathering->associated,
                            (void *)member_tags(gathering->extract, &relation->members[i]),
                            (void *)street);
}

/* Buildings come before nodes, because of several objects with one address the first is kept. */
void spots_gather(struct draft *draft)
{
    const struct extract *extract = draft->extract;
    g_autoptr(GHashTable) associated = g_hash_table_new(NULL, NULL);
    struct gathering gathering = { draft, extract, associated };
    for (size_t i = 0; i < extract->relations->len; i++) {
        relation_associate(&gathering, extract_relation(extract, i));
        relation_gather(&gathering, extract_relation(extract, i));
    }
    for (size_t i = 0; i < extract->ways->len; i++)
        way_gather(&gathering, extract_way(extract, i));
    for (size_t i = 0; i < extract->nodes->len; i++) {
        const struct osm_node *node = extract_node(extract, i);
        if (node->tags[0] && object_is_wanted(node->tags))
            object_add(&gathering, node->tags, node->at);
    }
}
