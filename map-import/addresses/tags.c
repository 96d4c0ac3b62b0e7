/* Reads names, kinds and regions from OpenStreetMap's tags. */
#include "map-import/addresses/tags.h"

#include "map-import/osm/extract.h"

enum { TEXT_BYTES_MAX = 255, LIST_BYTES_MAX = 2000 };

/* The first key that an object has gives its kind, unless the value is one that nobody rides to. */
static const struct {
    const char *key, *only, *except;
} place_keys[] = {
    { "aeroway", .only = "aerodrome terminal heliport" },
    { "railway", .only = "station halt tram_stop" },
    { "place", .except = "continent country state region province county sea ocean" },
    { "amenity", .except = "bench waste_basket vending_machine bicycle_parking parking_space" },
    { "tourism", .except = "information" },
    { "shop", .except = "vacant" },
    { "leisure" },
    { "office" },
    { "healthcare" },
    { "craft" },
    { "club" },
    { "historic" },
    { "aerialway", .only = "station" },
    { "public_transport", .only = "station platform" },
    { "highway", .only = "bus_stop services rest_area" },
    { "natural", .only = "beach peak bay cape cave_entrance water wood" },
    { "man_made", .only = "bridge pier tower lighthouse works" },
    { "building" },
    { "landuse", .except = "grass railway construction" },
    { "addr:housenumber" },
};

const char *tags_text(const char *const *tags, const char *key)
{
    const char *value = osm_tag(tags, key);
    return value && *value && strlen(value) <= TEXT_BYTES_MAX && !strpbrk(value, "\n\r") ? value
                                                                                         : NULL;
}

const char *tags_name(const char *const *tags)
{
    static const char *const keys[] = { "name", "name:en", "brand", "addr:housename" };
    const char *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !name; i++)
        name = tags_text(tags, keys[i]);
    return name;
}

const char *tags_road_name(const char *const *tags)
{
    const char *highway = osm_tag(tags, "highway");
    if (!highway || osm_value_is(highway, "proposed abandoned razed platform bus_stop services "
                                          "rest_area elevator corridor"))
        return NULL;
    const char *name = tags_name(tags);
    /* Outside towns, a main road is often known only by its number. */
    if (!name && osm_value_is(highway, "motorway trunk primary secondary tertiary"))
        return tags_text(tags, "ref");
    return name;
}

const char *tags_place_key(const char *const *tags)
{
    for (size_t i = 0; i < G_N_ELEMENTS(place_keys); i++) {
        const char *value = tags_text(tags, place_keys[i].key);
        const char *only = place_keys[i].only, *except = place_keys[i].except;
        if (value && (!only || osm_value_is(value, only)) &&
            !(except && osm_value_is(value, except)))
            return place_keys[i].key;
    }
    return NULL;
}

bool list_has(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; *at && (at = strstr(at, item)); at++)
        if ((at == list || at[-1] == '\n') && (at[length] == '\n' || !at[length]))
            return true;
    return false;
}

void list_add(GString *list, const char *item)
{
    if (!item || !*item || list->len + strlen(item) >= LIST_BYTES_MAX || list_has(list->str, item))
        return;
    if (list->len > 0)
        g_string_append_c(list, '\n');
    g_string_append(list, item);
}

static void list_add_each(GString *list, const char *values)
{
    g_auto(GStrv) items = g_strsplit(values ? values : "", ";", -1);
    for (char **item = items; *item; item++)
        list_add(list, g_strstrip(*item));
}

/* Whether the key is like "name:pt" or "alt_name:zh-Hant", and not like "name:etymology". */
static bool key_is_translation(const char *key)
{
    const char *name = strstr(key, "name:");
    if (!name || !(name == key || g_str_has_prefix(key, "alt_name:")))
        return false;
    const char *language = name + strlen("name:");
    size_t length = strcspn(language, "-_");
    return length == 2 || length == 3;
}

/* Translations come last, because a capital has more of them than a list can hold. */
void list_add_names(GString *list, const char *const *tags)
{
    for (const char *const *tag = tags; *tag; tag += 2)
        if (osm_value_is(*tag, "name name:en alt_name short_name official_name loc_name int_name "
                               "old_name nat_name reg_name name_1 brand iata"))
            list_add_each(list, tags_text(tag, *tag));
    /* On a tenant, this is the name of the building that it is in, and not its own. */
    if (osm_tag(tags, "building"))
        list_add_each(list, tags_text(tags, "addr:housename"));
    for (const char *const *tag = tags; *tag; tag += 2)
        if (key_is_translation(*tag))
            list_add_each(list, tags_text(tag, *tag));
}

void list_add_regions(GString *list, const char *const *tags)
{
    static const char *const keys[] = { "addr:city",     "addr:suburb", "addr:district",
                                        "addr:province", "addr:state",  "addr:postcode" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        list_add(list, tags_text(tags, keys[i]));
}
