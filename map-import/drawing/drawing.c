/* Goes through an extract for what a map shows. Lines come first, since the streets tell where the
 * land is. Areas and places follow, and last the sea, which reaches as far as the rest. */
#include "map-import/drawing/drawing.h"

#include "map-import/drawing/cut_ends.h"
#include "map-import/drawing/dry_land.h"
#include "map-import/drawing/kinds.h"
#include "map-import/drawing/outlines.h"
#include "map-import/drawing/writer.h"
#include "map-import/streets/car_profile.h"
#include "map-import/summary.h"

/* How much blank land surrounds a map that has no sea, as a share of its longer side. */
#define BORDER_SHARE 0.03

struct drafting {
    const struct extract *extract;
    struct drawing_writer writer;
    struct coverage coverage;
    GPtrArray *coast;
    GHashTable *named_lines[DRAWING_KIND_COUNT]; /* from a name to the chains that have it */
    size_t skipped;
};

/* Adds a chain for each stretch of the way whose nodes are all there. */
static void way_add_chains(const struct extract *extract, const struct osm_way *way,
                           GPtrArray *chains)
{
    for (size_t start = 0, end = 0; start < way->node_count; start = ++end) {
        while (end < way->node_count && way->nodes[end] != OSM_MISSING)
            end++;
        if (end - start < 2)
            continue;
        GArray *chain = g_array_set_size(chain_new(), end - start);
        for (size_t i = start; i < end; i++)
            g_array_index(chain, struct map_point, i - start) =
                drawing_project(extract_node(extract, way->nodes[i])->at);
        g_ptr_array_add(chains, chain);
    }
}

/* Returns 1 if cars may only follow the way, -1 if they may only go against it, and else 0. */
static int street_direction(const char *const *tags)
{
    struct street street = street_from_tags(tags);
    return (street.access[0] != ACCESS_CLOSED) - (street.access[1] != ACCESS_CLOSED);
}

/* A motorway without a name goes by its number, unless it has a list of them. */
static const char *line_name(const char *const *tags, enum drawing_kind kind)
{
    const char *number = kind == DRAWING_MOTORWAY ? osm_tag(tags, "ref") : NULL;
    return osm_tag(tags, "name") ?: number && !strchr(number, ';') ? number : NULL;
}

static void coverage_add_street(struct coverage *coverage, const GArray *line, int level)
{
    map_box_add(&coverage->streets, chain_end(line, false));
    map_box_add(&coverage->streets, chain_end(line, true));
    struct map_point from = chain_at(line, line->len / 2 - 1), to = chain_at(line, line->len / 2);
    struct map_point middle = { (from.lat + to.lat) / 2, (from.lon + to.lon) / 2 };
    if (level == DRAWING_GROUND)
        g_array_append_val(coverage->dry_land, middle);
}

static void drafting_keep_named(struct drafting *drafting, enum drawing_kind kind, const char *name,
                                GArray *line)
{
    GHashTable **named = &drafting->named_lines[kind];
    if (!*named)
        *named =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    if (!g_hash_table_contains(*named, name))
        g_hash_table_insert(*named, (char *)name, chains_new());
    g_ptr_array_add(g_hash_table_lookup(*named, name), g_array_ref(line));
}

static void drafting_add_line(struct drafting *drafting, const struct osm_way *way,
                              enum drawing_kind kind)
{
    bool is_street = kind >= DRAWING_MINOR;
    int direction = is_street ? street_direction(way->tags) : 0, level = line_level(way->tags);
    struct drawing_feature feature = { .kind = kind, .level = level, .is_one_way = direction != 0 };
    const char *name = line_name(way->tags, kind);
    g_autoptr(GPtrArray) lines = chains_new();
    way_add_chains(drafting->extract, way, lines);
    for (size_t i = 0; i < lines->len; i++) {
        if (direction < 0)
            chain_reverse(lines->pdata[i]);
        writer_add_line(&drafting->writer, feature, lines->pdata[i]);
        if (is_street)
            coverage_add_street(&drafting->coverage, lines->pdata[i], level);
        if (name && level != DRAWING_TUNNEL)
            drafting_keep_named(drafting, kind, name, lines->pdata[i]);
    }
}

/* A pier that is a ring is an area, though it is seldom tagged as one. */
static enum drawing_kind way_line_kind(const struct osm_way *way)
{
    enum drawing_kind kind = line_kind(way->tags);
    uint32_t first = way->nodes[0], last = way->nodes[way->node_count - 1];
    return kind == DRAWING_JETTY && first == last && first != OSM_MISSING ? DRAWING_NOTHING : kind;
}

static struct drawing_feature name_feature(enum drawing_kind kind, struct map_box box)
{
    return (struct drawing_feature){ box, .kind = kind };
}

/* A street is split wherever any of its tags changes, so its name needs the parts joined again. */
static void drafting_name_lines(struct drafting *drafting, enum drawing_kind kind)
{
    g_autoptr(GHashTable) named = drafting->named_lines[kind];
    if (!named)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, named);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        GPtrArray *lines = value;
        chains_join(lines, false);
        for (size_t i = 0; i < lines->len; i++) {
            const GArray *line = lines->pdata[i];
            writer_add_name(&drafting->writer, name_feature(kind, MAP_BOX_EMPTY), name,
                            (const struct map_point *)line->data, line->len);
        }
    }
}

static void drafting_add_lines(struct drafting *drafting)
{
    for (size_t i = 0; i < drafting->extract->ways->len; i++) {
        const struct osm_way *way = extract_way(drafting->extract, i);
        enum drawing_kind kind = way_line_kind(way);
        if (kind)
            drafting_add_line(drafting, way, kind);
        if (osm_value_is(osm_tag(way->tags, "natural"), "coastline"))
            way_add_chains(drafting->extract, way, drafting->coast);
    }
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++)
        drafting_name_lines(drafting, kind);
    dry_land_sort(drafting->coverage.dry_land);
}

static void drafting_add_area(struct drafting *drafting, enum drawing_kind kind,
                              const char *const *tags, GPtrArray *rings, bool lacks_ways)
{
    if (!outline_close(rings, &drafting->coverage, kind == DRAWING_WATER, lacks_ways)) {
        drafting->skipped++;
        return;
    }
    writer_add_area(&drafting->writer, kind, rings);
    const char *name = osm_tag(tags, "name");
    const char *number = kind == DRAWING_BUILDING ? osm_tag(tags, "addr:housenumber") : NULL;
    if (!name && !number)
        return;
    struct map_point middle = rings_middle(rings);
    writer_add_name(&drafting->writer, name_feature(kind, chains_box(rings)), name, &middle, 1);
    writer_add_name(&drafting->writer, name_feature(DRAWING_HOUSE_NUMBER, MAP_BOX_EMPTY), number,
                    &middle, 1);
}

static void drafting_add_way_area(struct drafting *drafting, const struct osm_way *way)
{
    enum drawing_kind kind = area_kind(way->tags);
    if (!kind || way_line_kind(way) || (kind == DRAWING_SQUARE && !osm_tag(way->tags, "area")))
        return;
    g_autoptr(GPtrArray) pieces = chains_new();
    way_add_chains(drafting->extract, way, pieces);
    drafting_add_area(drafting, kind, way->tags, pieces, false);
}

/* Holes need no special care under the even-odd rule, unless they are all that the file has. */
static void drafting_add_multipolygon(struct drafting *drafting,
                                      const struct osm_relation *relation)
{
    enum drawing_kind kind = area_kind(relation->tags);
    if (!kind || !osm_value_is(osm_tag(relation->tags, "type"), "multipolygon"))
        return;
    g_autoptr(GPtrArray) outer = chains_new();
    g_autoptr(GPtrArray) inner = chains_new();
    bool lacks_ways = false;
    for (size_t i = 0; i < relation->member_count; i++) {
        const struct osm_member *member = &relation->members[i];
        lacks_ways |= member->kind == OSM_WAY && member->index == OSM_MISSING;
        if (member->kind == OSM_WAY && member->index != OSM_MISSING)
            way_add_chains(drafting->extract, extract_way(drafting->extract, member->index),
                           strcmp(member->role, "inner") == 0 ? inner : outer);
    }
    if (outer->len > 0)
        g_ptr_array_extend_and_steal(outer, g_steal_pointer(&inner));
    drafting_add_area(drafting, kind, relation->tags, outer, lacks_ways);
}

/* A shop's number repeats that of its building, so only a node without a name is numbered. */
static void drafting_add_node(struct drafting *drafting, const struct osm_node *node)
{
    const char *name = osm_tag(node->tags, "name");
    enum drawing_kind kind = name ? place_kind(node->tags) : DRAWING_HOUSE_NUMBER;
    const char *text = name ?: osm_tag(node->tags, "addr:housenumber");
    if (!kind || !text)
        return;
    struct drawing_feature feature = name_feature(kind, MAP_BOX_EMPTY);
    struct map_point at = drawing_project(node->at);
    feature.population = place_population(node->tags);
    writer_add_name(&drafting->writer, feature, text, &at, 1);
}

static void drafting_add_each_ring(struct drafting *drafting, enum drawing_kind kind,
                                   const GPtrArray *rings)
{
    for (size_t i = 0; i < rings->len; i++)
        writer_add_line(&drafting->writer, (struct drawing_feature){ .kind = kind },
                        rings->pdata[i]);
}

/* Returns the drawing's frame. */
static struct map_box drafting_add_sea(struct drafting *drafting)
{
    struct map_box drawn = drafting->writer.box;
    auto_sea sea = sea_build(drafting->coast, &drafting->coverage, drawn);
    drafting->skipped += sea.skipped;
    if (sea.waters->len == 0)
        return drawing_boxes_overlap(drafting->coverage.wanted, frame_grown(drawn, BORDER_SHARE));
    drafting_add_each_ring(drafting, DRAWING_SEA, sea.waters);
    drafting_add_each_ring(drafting, DRAWING_ISLAND, sea.islands);
    return sea.frame;
}

static void drafting_summarise(const struct drafting *drafting, GString *summary)
{
    const size_t *shapes = drafting->writer.shapes;
    summary_add(summary, "Drawing",
                (struct counted[]){ { shapes[DRAWING_PARK], "parks", "park" },
                                    { shapes[DRAWING_WATER], "inland waters", "inland water" },
                                    { shapes[DRAWING_SEA], "stretches of sea", "stretch of sea" },
                                    { shapes[DRAWING_BUILDING], "buildings", "building" },
                                    { drafting->writer.name_count, "names and house numbers",
                                      "name or house number" },
                                    { 0 } },
                (struct counted[]){ { drafting->skipped, "areas that the file has too little of",
                                      "area that the file has too little of" },
                                    { 0 } });
}

GBytes *drawing_layer_build(const struct extract *extract, GString *summary)
{
    g_autoptr(GArray) dry_land = chain_new();
    g_autoptr(GPtrArray) coast = chains_new();
    struct coverage coverage = { drawing_project_box(extract->box),
                                 drawing_project_box(
                                     drawing_boxes_overlap(extract->box, extract->file_box)),
                                 MAP_BOX_EMPTY, dry_land };
    struct drafting drafting = { extract, writer_start(), coverage, coast };
    drafting_add_lines(&drafting);
    for (size_t i = 0; i < extract->ways->len; i++)
        drafting_add_way_area(&drafting, extract_way(extract, i));
    for (size_t i = 0; i < extract->relations->len; i++)
        drafting_add_multipolygon(&drafting, extract_relation(extract, i));
    for (size_t i = 0; i < extract->nodes->len; i++)
        drafting_add_node(&drafting, extract_node(extract, i));
    struct map_box frame = drafting_add_sea(&drafting);
    drafting_summarise(&drafting, summary);
    return writer_finish(&drafting.writer, frame);
}
