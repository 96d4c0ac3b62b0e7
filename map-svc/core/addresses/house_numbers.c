/* Indexes each street's houses by the keys of their numbers. */
#include "core/addresses/house_numbers.h"

#include "core/addresses/vocabulary.h"

/* A wider pair, such as "93-14" or "12-80" in Queens, is one number and not a range. */
enum { RANGE_SPAN_MAX = 24 };
enum { GUESS_HOUSES_MAX = 5000 };

struct numbering {
    struct dictionary_draft keys;
    GHashTable *known; /* from a text of the layer to a GArray of its keys, the aliases last */
    GArray *entries;
};

void house_number_key(GString *key, const struct word *words, size_t count)
{
    g_string_truncate(key, 0);
    for (size_t i = 0; i < count; i++) {
        const char *text = words[i].text;
        if (i == 0 ? count > 1 && vocabulary_is_number_sign(text)
                   : vocabulary_is_number_counter(text))
            continue;
        if (key->len > 0)
            g_string_append_c(key, ' ');
        g_string_append(key, vocabulary_number_part(text));
    }
}

static void keys_add(struct numbering *numbering, GArray *keys, const char *key)
{
    uint32_t number = dictionary_add(&numbering->keys, key);
    g_array_append_val(keys, number);
}

/* A range stands for each number in it, and a number like "93-14" is also typed as "9314". */
static void keys_add_aliases(struct numbering *numbering, GArray *keys, const char *from,
                             const char *to)
{
    long first = strtol(from, NULL, 10), span = strtol(to, NULL, 10) - first;
    bool is_range = span > 0 && span <= RANGE_SPAN_MAX;
    char key[32];
    for (long ahead = 0; is_range && ahead <= span; ahead += span % 2 ? 1 : 2) {
        g_snprintf(key, sizeof key, "%ld", first + ahead);
        keys_add(numbering, keys, key);
    }
    g_snprintf(key, sizeof key, "%s%s", from, to);
    if (strlen(from) >= 2 && strlen(to) == 2)
        keys_add(numbering, keys, key);
}

static GArray *keys_read(struct numbering *numbering, const char *number)
{
    struct words words;
    words_read(&words, number);
    g_autoptr(GString) key = g_string_new("");
    house_number_key(key, words.items, words.count);
    GArray *keys = g_array_new(false, false, sizeof(uint32_t));
    keys_add(numbering, keys, key->str);
    if (words.count == 2 && words.items[0].is_number && words.items[1].is_number &&
        (strchr(number, '-') || strstr(number, "–")))
        keys_add_aliases(numbering, keys, words.items[0].text, words.items[1].text);
    return keys;
}

static void house_add(struct address_index *index, struct numbering *numbering, uint32_t house)
{
    const char *number = index->texts + index->houses[house].number;
    GArray *keys = g_hash_table_lookup(numbering->known, number);
    if (!keys) {
        keys = keys_read(numbering, number);
        g_hash_table_insert(numbering->known, (void *)number, keys);
    }
    struct range *range = &index->site_entries[index->houses[house].street].numbers;
    range->first = range_is_empty(*range) ? numbering->entries->len : range->first;
    for (size_t i = 0; i < keys->len; i++) {
        struct number_entry entry = { g_array_index(keys, uint32_t, i), house, i > 0 };
        g_array_append_val(numbering->entries, entry);
    }
    range->end = numbering->entries->len;
}

static int entry_compare(const void *one_item, const void *other_item)
{
    const struct number_entry *one = one_item, *other = other_item;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return one->is_alias != other->is_alias ? one->is_alias - other->is_alias
                                            : one->house - other->house;
}

void index_add_house_numbers(struct address_index *index)
{
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct numbering numbering = { dictionary_start(&index->arena), known,
                                   arena_array(&index->arena, sizeof(struct number_entry)) };
    for (uint32_t house = 0; house < index->house_count; house++)
        house_add(index, &numbering, house);
    g_autofree uint32_t *keys =
        dictionary_finish(&numbering.keys, &index->number_keys, &index->arena);
    index->numbers = (struct number_entry *)numbering.entries->data;
    for (size_t i = 0; i < numbering.entries->len; i++)
        index->numbers[i].key = keys[index->numbers[i].key];
    for (size_t site = 0; site < index->site_count; site++) {
        struct range range = index->site_entries[site].numbers;
        if (!range_is_empty(range))
            qsort(index->numbers + range.first, range.end - range.first, sizeof *index->numbers,
                  entry_compare);
    }
}

/* Returns the first of the entries whose key is not below this one. */
static uint32_t entries_bound(const struct address_index *index, struct range entries, uint32_t key)
{
    while (!range_is_empty(entries)) {
        uint32_t middle = entries.first + (entries.end - entries.first) / 2;
        entries = index->numbers[middle].key < key ? (struct range){ middle + 1, entries.end }
                                                   : (struct range){ entries.first, middle };
    }
    return entries.first;
}

struct range street_find_numbers(const struct address_index *index, uint32_t street,
                                 struct range keys)
{
    struct range entries = index->site_entries[street].numbers;
    return (struct range){ entries_bound(index, entries, keys.first),
                           entries_bound(index, entries, keys.end) };
}

struct map_point street_guess_position(const struct address_index *index, uint32_t street,
                                       long number)
{
    struct range entries = index->site_entries[street].numbers;
    struct map_point at = index->sites[street].at;
    long least = LONG_MAX;
    for (uint32_t i = entries.first; i < MIN(entries.end, entries.first + GUESS_HOUSES_MAX); i++) {
        long other = strtol(index->number_keys.words[index->numbers[i].key], NULL, 10);
        if (other > 0 && labs(other - number) < least) {
            least = labs(other - number);
            at = index->houses[index->numbers[i].house].door;
        }
    }
    return at;
}
