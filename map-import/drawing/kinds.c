/* Tables from tags to the kinds of thing that are drawn. In each, the first row that fits wins. */
#include "map-import/drawing/kinds.h"

#include "map-import/osm/extract.h"

/* A row without values fits any value but "no". A table ends with a row that has no key. */
struct kind_rule {
    const char *key, *values;
    enum drawing_kind kind;
};

static const struct kind_rule area_rules[] = {
    { "location", "underground", DRAWING_NOTHING },
    { "building", NULL, DRAWING_BUILDING },
    { "tunnel", NULL, DRAWING_NOTHING },
    { "natural", "water", DRAWING_WATER },
    { "waterway", "riverbank dock", DRAWING_WATER },
    { "landuse", "reservoir", DRAWING_WATER },
    { "leisure", "park golf_course common dog_park", DRAWING_PARK },
    { "landuse", "cemetery recreation_ground village_green", DRAWING_PARK },
    { "natural", "wood", DRAWING_WOOD },
    { "landuse", "forest", DRAWING_WOOD },
    { "landuse", "grass meadow allotments orchard vineyard", DRAWING_GRASS },
    { "leisure", "garden", DRAWING_GRASS },
    { "natural", "grassland scrub heath wetland", DRAWING_GRASS },
    { "leisure", "pitch playground stadium", DRAWING_PITCH },
    { "natural", "beach sand", DRAWING_SAND },
    { "aeroway", "aerodrome", DRAWING_AIRPORT },
    { "aeroway", "apron", DRAWING_APRON },
    { "amenity", "hospital", DRAWING_HOSPITAL },
    { "amenity", "university college school", DRAWING_CAMPUS },
    { "man_made", "pier breakwater groyne", DRAWING_PIER },
    { "highway", "pedestrian", DRAWING_SQUARE },
    { 0 },
};

static const struct kind_rule line_rules[] = {
    { "area", "yes", DRAWING_NOTHING },
    { "highway", "motorway trunk", DRAWING_MOTORWAY },
    { "highway", "motorway_link trunk_link", DRAWING_RAMP },
    { "highway", "primary", DRAWING_PRIMARY },
    { "highway", "secondary", DRAWING_SECONDARY },
    { "highway", "tertiary", DRAWING_TERTIARY },
    { "highway", "primary_link secondary_link tertiary_link", DRAWING_LINK },
    { "highway", "residential unclassified living_street road busway", DRAWING_MINOR },
    { "highway", "service", DRAWING_SERVICE },
    { "highway", "pedestrian", DRAWING_PEDESTRIAN },
    /* Pavements would draw every street three times, and only streets are shown underground. */
    { "footway", "sidewalk crossing traffic_island", DRAWING_NOTHING },
    { "cycleway", "sidewalk crossing", DRAWING_NOTHING },
    { "indoor", NULL, DRAWING_NOTHING },
    { "tunnel", NULL, DRAWING_NOTHING },
    { "highway", "footway path steps track cycleway bridleway", DRAWING_PATH },
    { "service", "yard siding spur crossover", DRAWING_SIDING },
    { "railway", "rail light_rail subway narrow_gauge monorail funicular", DRAWING_RAILWAY },
    { "aeroway", "runway", DRAWING_RUNWAY },
    { "aeroway", "taxiway", DRAWING_TAXIWAY },
    { "waterway", "river canal", DRAWING_RIVER },
    { "waterway", "stream", DRAWING_STREAM },
    { "man_made", "pier breakwater groyne", DRAWING_JETTY },
    { 0 },
};

static const struct kind_rule place_rules[] = {
    { "place", "city", DRAWING_CITY },
    { "place", "town", DRAWING_TOWN },
    { "place", "village", DRAWING_VILLAGE },
    { "place", "suburb borough", DRAWING_SUBURB },
    { "place", "quarter neighbourhood hamlet", DRAWING_NEIGHBOURHOOD },
    { "railway", "station", DRAWING_STATION },
    { "aeroway", "terminal", DRAWING_STATION },
    { 0 },
};

static bool tag_is_set(const char *value)
{
    return value && strcmp(value, "no") != 0;
}

static enum drawing_kind rules_apply(const struct kind_rule *rule, const char *const *tags)
{
    for (; *tags && rule->key; rule++) {
        const char *value = osm_tag(tags, rule->key);
        if (rule->values ? osm_value_is(value, rule->values) : tag_is_set(value))
            return rule->kind;
    }
    return DRAWING_NOTHING;
}

enum drawing_kind area_kind(const char *const *tags)
{
    return rules_apply(area_rules, tags);
}

enum drawing_kind line_kind(const char *const *tags)
{
    return rules_apply(line_rules, tags);
}

enum drawing_kind place_kind(const char *const *tags)
{
    return rules_apply(place_rules, tags);
}

int place_population(const char *const *tags)
{
    int64_t people = g_ascii_strtoll(osm_tag(tags, "population") ?: "", NULL, 10);
    return (int)(10 * log(CLAMP(people, 1, INT32_MAX)));
}

int line_level(const char *const *tags)
{
    if (tag_is_set(osm_tag(tags, "tunnel")))
        return DRAWING_TUNNEL;
    if (!tag_is_set(osm_tag(tags, "bridge")))
        return DRAWING_GROUND;
    int64_t layer = g_ascii_strtoll(osm_tag(tags, "layer") ?: "1", NULL, 10);
    return CLAMP(layer, DRAWING_GROUND + 1, DRAWING_TOP_BRIDGE);
}
