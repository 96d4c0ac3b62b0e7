/* A label is as short as it can be while it still tells one result from another. */
#include "core/addresses/labels.h"

#include "core/addresses/vocabulary.h"

const char *site_name(const struct address_index *index, uint32_t site, struct arena *arena)
{
    const char *names = index->texts + index->sites[site].names;
    return arena_own(arena, g_strndup(names, strcspn(names, "\n")), g_free);
}

static void namesakes_mark(struct address_index *index, bool of_streets)
{
    auto_arena arena = { 0 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t site = 0; site < index->site_count; site++) {
        if (site_is_street(index, site) != of_streets)
            continue;
        const char *name = site_name(index, site, &arena);
        struct site_entry *other = g_hash_table_lookup(seen, name);
        if (other)
            other->has_namesake = index->site_entries[site].has_namesake = true;
        else
            g_hash_table_insert(seen, (void *)name, &index->site_entries[site]);
    }
}

static bool site_is_town(const struct address_index *index, uint32_t site)
{
    static const char *const towns[] = { "place=city", "place=town", "place=village",
                                         "place=suburb", NULL };
    return g_strv_contains(towns, index->texts + index->sites[site].category);
}

static void town_namesakes_mark(struct address_index *index)
{
    auto_arena arena = { 0 };
    g_autoptr(GHashTable) towns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t site = 0; site < index->site_count; site++) {
        if (!site_is_town(index, site))
            continue;
        g_autofree char **names = g_strsplit(index->texts + index->sites[site].names, "\n", -1);
        for (char **name = names; *name; name++)
            g_hash_table_add(towns, *name);
    }
    for (uint32_t site = 0; site < index->site_count; site++)
        index->site_entries[site].is_named_after_town =
            !site_is_town(index, site) &&
            g_hash_table_contains(towns, site_name(index, site, &arena));
}

/* A map seldom says what country it is in, but the words for its streets do. */
static bool number_goes_first(const struct address_index *index)
{
    size_t streets = 0, votes = 0;
    for (size_t i = 0; i < index->spelling_count; i++) {
        const struct spelling *spelling = &index->spellings[i];
        if (spelling->is_alternative || !site_is_street(index, spelling->site))
            continue;
        streets++;
        for (uint32_t at = spelling->words.first; at < spelling->words.end; at++)
            votes += vocabulary_puts_number_first(index_word(index, at));
    }
    return votes * 4 > streets;
}

void index_prepare_labels(struct address_index *index)
{
    namesakes_mark(index, true);
    namesakes_mark(index, false);
    town_namesakes_mark(index);
    index->is_number_first = number_goes_first(index);
}

static const char *street_with_number(const struct address_index *index, const char *street,
                                      uint32_t number, struct arena *arena)
{
    const char *digits = index->texts + number;
    if (!*digits)
        return street;
    gunichar last = g_utf8_get_char(g_utf8_prev_char(street + strlen(street)));
    GUnicodeScript script = g_unichar_get_script(last);
    if (script == G_UNICODE_SCRIPT_HAN)
        return arena_printf(arena, "%s%s", street, digits);
    if (index->is_number_first && script != G_UNICODE_SCRIPT_CYRILLIC)
        return arena_printf(arena, "%s %s", digits, street);
    /* Russian has a comma here, and so must a name that itself ends with a number. */
    bool has_comma = script == G_UNICODE_SCRIPT_CYRILLIC || g_unichar_isdigit(last);
    return arena_printf(arena, "%s%s%s", street, has_comma ? ", " : " ", digits);
}

static const char *label_with_locality(const struct address_index *index, uint32_t site,
                                       const char *label, struct arena *arena)
{
    const char *locality = index->texts + index->sites[site].locality;
    if (!index->site_entries[site].has_namesake || !*locality || g_str_equal(locality, label))
        return label;
    return arena_printf(arena, "%s, %s", label, locality);
}

/* Returns such as "Weston (bus stop)". A category like "building=yes" is told by its key. */
static const char *name_with_kind(const struct address_index *index, uint32_t site,
                                  struct arena *arena)
{
    g_auto(GStrv) tag = g_strsplit(index->texts + index->sites[site].category, "=", 2);
    const char *kind =
        !tag[0] ? "street" : g_strdelimit(tag[!g_str_equal(tag[1], "yes")], "_", ' ');
    return arena_printf(arena, "%s (%s)", site_name(index, site, arena), kind);
}

const char *site_label(const struct address_index *index, uint32_t site, struct arena *arena)
{
    const char *name = index->site_entries[site].is_named_after_town
                           ? name_with_kind(index, site, arena)
                           : site_name(index, site, arena);
    const char *street = index->texts + index->sites[site].street;
    if (!*street || strstr(name, street))
        return label_with_locality(index, site, name, arena);
    return arena_printf(arena, "%s, %s", name,
                        street_with_number(index, street, index->sites[site].number, arena));
}

const char *house_label(const struct address_index *index, uint32_t house, struct arena *arena)
{
    uint32_t street = index->houses[house].street;
    const char *label = street_with_number(index, site_name(index, street, arena),
                                           index->houses[house].number, arena);
    return label_with_locality(index, street, label, arena);
}
