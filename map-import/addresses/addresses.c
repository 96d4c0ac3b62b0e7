/* Takes a draft of the layer of addresses through its steps, and packs it. */
#include "map-import/addresses/addresses.h"

#include "map-import/addresses/draft.h"
#include "map-import/addresses/tags.h"
#include "map-import/summary.h"
#include "roads/layers/layer.h"

uint32_t draft_text(struct draft *draft, const char *text)
{
    if (!text || !*text)
        return 0;
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(draft->text_offsets, text));
    if (offset == 0) {
        offset = draft->texts->len;
        g_array_append_vals(draft->texts, text, strlen(text) + 1);
        g_hash_table_insert(draft->text_offsets, g_strdup(text), GUINT_TO_POINTER(offset));
    }
    return offset;
}

static void draft_start(struct draft *draft)
{
    draft->road_spots = arena_array(&draft->arena, sizeof(struct spot));
    draft->house_spots = arena_array(&draft->arena, sizeof(struct spot));
    draft->place_spots = arena_array(&draft->arena, sizeof(struct spot));
    draft->texts = g_array_append_vals(arena_array(&draft->arena, 1), "", 1);
    draft->sites = arena_array(&draft->arena, sizeof(struct address_site));
    draft->houses = arena_array(&draft->arena, sizeof(struct address_house));
    draft->road_points = arena_array(&draft->arena, sizeof(struct address_road_point));
    draft->text_offsets =
        arena_own(&draft->arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  (GDestroyNotify)g_hash_table_unref);
}

static void place_add(struct draft *draft, const struct spot *place)
{
    const char *key = tags_place_key(place->tags);
    g_autofree char *category = g_strconcat(key, "=", osm_tag(place->tags, key), NULL);
    g_autoptr(GString) names = g_string_new(tags_name(place->tags));
    g_autoptr(GString) regions = g_string_new("");
    list_add_names(names, place->tags);
    list_add_regions(regions, place->tags);
    struct address_site site = { place->at };
    site.names = draft_text(draft, names->str);
    site.category = draft_text(draft, category);
    site.street = draft_text(draft, place->street);
    site.number = draft_text(draft, place->street ? place->number : NULL);
    site.regions = draft_text(draft, regions->str);
    if (osm_tag(place->tags, "wikidata") || osm_tag(place->tags, "wikipedia") ||
        osm_tag(place->tags, "iata"))
        site.flags = ADDRESS_SITE_IS_NOTABLE;
    if (osm_tag(place->tags, "iata"))
        site.flags |= ADDRESS_SITE_HAS_IATA_CODE;
    g_array_append_val(draft->sites, site);
}

static void draft_summarise(const struct draft *draft, GString *summary)
{
    size_t places = draft->place_spots->len;
    summary_add(summary, "Addresses",
                (struct counted[]){ { draft->houses->len, "house numbers", "house number" },
                                    { draft->sites->len - places, "streets", "street" },
                                    { places, "named places", "named place" },
                                    { 0 } },
                (struct counted[]){ { draft->without_street, "with no street near" },
                                    { draft->unreadable, "with an empty or overlong number" },
                                    { 0 } });
}

static GBytes *draft_pack(const struct draft *draft)
{
    struct layer_array arrays[] = {
        [ADDRESS_TEXTS] = LAYER_ARRAY(draft->texts),
        [ADDRESS_SITES] = LAYER_ARRAY(draft->sites),
        [ADDRESS_HOUSES] = LAYER_ARRAY(draft->houses),
        [ADDRESS_ROAD_POINTS] = LAYER_ARRAY(draft->road_points),
    };
    return layer_pack(arrays, ADDRESS_ARRAY_COUNT);
}

GBytes *addresses_layer_build(const struct extract *extract, GString *summary)
{
    struct draft draft = { extract };
    draft_start(&draft);
    spots_gather(&draft);
    doors_find(&draft);
    surroundings_add_streets(&draft);
    surroundings_move_airports(&draft);
    streets_make(&draft);
    for (size_t i = 0; i < draft.place_spots->len; i++)
        place_add(&draft, spot_at(draft.place_spots, i));
    surroundings_add_localities(&draft);
    draft_summarise(&draft, summary);
    GBytes *layer = draft_pack(&draft);
    arena_clear(&draft.arena);
    return layer;
}
