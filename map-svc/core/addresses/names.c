/* Builds the part of an index that leads from words to the sites whose names have them. */
#include "core/addresses/index.h"
#include "core/addresses/vocabulary.h"
#include "core/addresses/words.h"

/* A generic word counts for this share of what its rarity alone would give. */
#define GENERIC_WEIGHT 0.4F

struct naming {
    struct address_index *index;
    struct dictionary_draft words;
    GArray *phrase_words, *spellings;
    GHashTable *phrases; /* from a text of the layer to its struct range */
};

static struct range phrase_add(struct naming *naming, const char *text, size_t words_max)
{
    struct words words;
    words_read(&words, text);
    uint32_t first = naming->phrase_words->len;
    for (size_t i = 0; i < MIN(words.count, words_max); i++) {
        uint32_t number = dictionary_add(&naming->words, words.items[i].text);
        g_array_append_val(naming->phrase_words, number);
    }
    return (struct range){ first, naming->phrase_words->len };
}

/* Many sites share a street or a town, so each such text is read once. */
static struct range phrase_shared(struct naming *naming, const char *text)
{
    struct range *phrase = g_hash_table_lookup(naming->phrases, text);
    if (!phrase) {
        phrase = g_new(struct range, 1);
        *phrase = phrase_add(naming, text, WORDS_MAX);
        g_hash_table_insert(naming->phrases, (void *)text, phrase);
    }
    return *phrase;
}

/* Translations often fold to the same words as a name that the site already has. */
static bool spelling_is_repeated(const struct naming *naming, const struct spelling *spelling)
{
    const uint32_t *words = (const uint32_t *)naming->phrase_words->data;
    const struct spelling *all = (const struct spelling *)naming->spellings->data;
    size_t count = spelling->words.end - spelling->words.first;
    for (size_t i = naming->spellings->len; i > 0 && all[i - 1].site == spelling->site; i--) {
        struct range other = all[i - 1].words;
        if (other.end - other.first == count &&
            memcmp(words + other.first, words + spelling->words.first, count * sizeof *words) == 0)
            return true;
    }
    return false;
}

static void spelling_add(struct naming *naming, uint32_t site, const char *name,
                         bool is_alternative)
{
    struct spelling spelling = { site, phrase_add(naming, name, SPELLING_WORDS_MAX),
                                 .is_alternative = is_alternative };
    if (range_is_empty(spelling.words) || spelling_is_repeated(naming, &spelling))
        g_array_set_size(naming->phrase_words, spelling.words.first);
    else
        g_array_append_val(naming->spellings, spelling);
}

static void site_add(struct naming *naming, uint32_t number)
{
    const char *texts = naming->index->texts;
    const struct address_site *site = &naming->index->sites[number];
    g_auto(GStrv) names = g_strsplit(texts + site->names, "\n", -1);
    for (size_t i = 0; names[i]; i++)
        spelling_add(naming, number, names[i], i > 0);
    /* A visitor asks for the airport without knowing what it is called. */
    if (g_str_equal(texts + site->category, "aeroway=aerodrome"))
        spelling_add(naming, number, "airport", true);

    struct site_entry *entry = &naming->index->site_entries[number];
    entry->street = phrase_shared(naming, texts + site->street);
    entry->number = phrase_shared(naming, texts + site->number);
    entry->category = phrase_shared(naming, strchrnul(texts + site->category, '='));
    entry->locality = phrase_shared(naming, texts + site->locality);
    entry->regions = phrase_shared(naming, texts + site->regions);
}

static void naming_finish(struct naming *naming)
{
    struct address_index *index = naming->index;
    g_autofree uint32_t *numbers = dictionary_finish(&naming->words, &index->words, &index->arena);
    index->phrase_words = (uint32_t *)naming->phrase_words->data;
    for (size_t i = 0; i < naming->phrase_words->len; i++)
        index->phrase_words[i] = numbers[index->phrase_words[i]];
    index->spellings = (struct spelling *)naming->spellings->data;
    index->spelling_count = naming->spellings->len;
}

/* This is a counting sort. Each start begins as its word's end, and steps back as it is filled. */
static void postings_build(struct address_index *index)
{
    uint32_t *starts = ARENA_NEW(&index->arena, uint32_t, index->words.count + 1);
    for (size_t i = 0; i < index->spelling_count; i++)
        for (uint32_t at = index->spellings[i].words.first; at < index->spellings[i].words.end;
             at++)
            starts[index->phrase_words[at]]++;
    for (size_t word = 0; word < index->words.count; word++)
        starts[word + 1] += starts[word];
    index->postings = ARENA_NEW(&index->arena, uint32_t, starts[index->words.count]);
    for (size_t i = index->spelling_count; i-- > 0;)
        for (uint32_t at = index->spellings[i].words.first; at < index->spellings[i].words.end;
             at++)
            index->postings[--starts[index->phrase_words[at]]] = i;
    index->posting_starts = starts;
}

static void words_weigh(struct address_index *index)
{
    for (size_t i = 0; i < index->synonyms->len; i++) {
        struct range row = g_array_index(index->synonyms, struct range, i);
        bool is_number = g_ascii_isdigit(*index_word(index, row.first));
        for (uint32_t at = row.first; at < row.end && !is_number; at++)
            index->word_entries[index->phrase_words[at]].is_generic = true;
    }
    for (uint32_t word = 0; word < index->words.count; word++) {
        struct word_entry *entry = &index->word_entries[word];
        uint32_t uses = index->posting_starts[word + 1] - index->posting_starts[word];
        entry->is_filler = vocabulary_is_filler(index->words.words[word]);
        entry->is_generic |= entry->is_filler;
        entry->weight = logf(2 + (float)index->spelling_count / (float)(uses + 1)) *
                        (entry->is_generic ? GENERIC_WEIGHT : 1);
    }
}

static void phrase_mark_region(struct address_index *index, struct range phrase)
{
    for (uint32_t at = phrase.first; at < phrase.end; at++)
        index->word_entries[index->phrase_words[at]].is_region = true;
}

static void spellings_finish(struct address_index *index)
{
    for (size_t i = 0; i < index->spelling_count; i++) {
        struct spelling *spelling = &index->spellings[i];
        for (uint32_t at = spelling->words.first; at < spelling->words.end; at++)
            spelling->weight += index->word_entries[index->phrase_words[at]].weight;
        if (g_str_equal(index->texts + index->sites[spelling->site].category, "place=city"))
            phrase_mark_region(index, spelling->words);
        phrase_mark_region(index, index->site_entries[spelling->site].regions);
    }
}

void index_add_names(struct address_index *index)
{
    g_autoptr(GHashTable) phrases = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct naming naming = { index, dictionary_start(&index->arena),
                             arena_array(&index->arena, sizeof(uint32_t)),
                             arena_array(&index->arena, sizeof(struct spelling)), phrases };
    index->synonyms = arena_array(&index->arena, sizeof(struct range));
    for (const char *const *row = vocabulary_synonyms; *row; row++) {
        struct range phrase = phrase_add(&naming, *row, WORDS_MAX);
        g_array_append_val(index->synonyms, phrase);
    }
    for (uint32_t site = 0; site < index->site_count; site++)
        site_add(&naming, site);
    naming_finish(&naming);
    postings_build(index);
    index->word_entries = ARENA_NEW(&index->arena, struct word_entry, index->words.count);
    words_weigh(index);
    spellings_finish(index);
}
