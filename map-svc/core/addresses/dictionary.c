/* A dictionary is a sorted array, which binary searches walk as if it were a trie. */
#include "core/addresses/dictionary.h"

struct dictionary_draft dictionary_start(struct arena *arena)
{
    return (struct dictionary_draft){ arena_own(arena, g_string_chunk_new(1 << 14),
                                                (GDestroyNotify)g_string_chunk_free),
                                      g_hash_table_new(g_str_hash, g_str_equal) };
}

uint32_t dictionary_add(struct dictionary_draft *draft, const char *word)
{
    void *found = NULL;
    if (g_hash_table_lookup_extended(draft->numbers, word, NULL, &found))
        return GPOINTER_TO_UINT(found);
    uint32_t number = g_hash_table_size(draft->numbers);
    g_hash_table_insert(draft->numbers, g_string_chunk_insert(draft->texts, word),
                        GUINT_TO_POINTER(number));
    return number;
}

static int word_compare(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

uint32_t *dictionary_finish(struct dictionary_draft *draft, struct dictionary *dictionary,
                            struct arena *arena)
{
    guint count = 0;
    const char **words =
        arena_own(arena, g_hash_table_get_keys_as_array(draft->numbers, &count), g_free);
    qsort(words, count, sizeof *words, word_compare);
    uint32_t *numbers = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[GPOINTER_TO_UINT(g_hash_table_lookup(draft->numbers, words[i]))] = i;
    g_hash_table_unref(draft->numbers);
    *dictionary = (struct dictionary){ words, count };
    return numbers;
}

/* Returns the first word in the range that compares with the text as `least` or more. */
static uint32_t range_bound(const struct dictionary *dictionary, struct range range,
                            const char *text, size_t length, int least)
{
    while (!range_is_empty(range)) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        if (strncmp(dictionary->words[middle], text, length) < least)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return range.first;
}

/* Returns the words that agree with the text in its first `length` bytes. */
static struct range range_agreeing(const struct dictionary *dictionary, const char *text,
                                   size_t length)
{
    struct range range = { 0, dictionary->count };
    range.first = range_bound(dictionary, range, text, length, 0);
    if (range.first == range.end || strncmp(dictionary->words[range.first], text, length) != 0)
        return (struct range){ 0 };
    range.end = range_bound(dictionary, range, text, length, 1);
    return range;
}

struct range dictionary_find(const struct dictionary *dictionary, const char *word)
{
    return range_agreeing(dictionary, word, strlen(word) + 1);
}

struct range dictionary_find_starting(const struct dictionary *dictionary, const char *start)
{
    return range_agreeing(dictionary, start, strlen(start));
}

struct typo_walk {
    const struct dictionary *dictionary;
    const char *word;
    GString *spelling;
    void (*on_spelling)(const char *spelling, void *context);
    void *context;
};

/* Offers the word up to `at`, then the letter if there is one, and then the rest. */
static void typo_offer(struct typo_walk *walk, const char *at, const char *letter, const char *rest)
{
    g_string_truncate(walk->spelling, 0);
    g_string_append_len(walk->spelling, walk->word, at - walk->word);
    if (letter)
        g_string_append_len(walk->spelling, letter, g_utf8_next_char(letter) - letter);
    g_string_append(walk->spelling, rest);
    walk->on_spelling(walk->spelling->str, walk->context);
}

/* Only the letters that some word has at this place are worth adding, or changing to. */
static void typos_add_or_change(struct typo_walk *walk, const char *at, struct range range)
{
    size_t length = at - walk->word;
    while (!range_is_empty(range)) {
        const char *word = walk->dictionary->words[range.first], *letter = word + length;
        if (*letter)
            typo_offer(walk, at, letter, at);
        if (*letter && *at)
            typo_offer(walk, at, letter, g_utf8_next_char(at));
        range.first =
            range_bound(walk->dictionary, range, word, g_utf8_next_char(letter) - word, 1);
    }
}

static void typos_drop_or_swap(struct typo_walk *walk, const char *at)
{
    const char *next = g_utf8_next_char(at);
    typo_offer(walk, at, NULL, next);
    if (!*next)
        return;
    g_autofree char *rest = g_strdup_printf("%.*s%s", (int)(next - at), at, g_utf8_next_char(next));
    typo_offer(walk, at, next, rest);
}

void dictionary_each_typo(const struct dictionary *dictionary, const char *word,
                          void (*on_spelling)(const char *spelling, void *context), void *context)
{
    g_autoptr(GString) spelling = g_string_new("");
    struct typo_walk walk = { dictionary, word, spelling, on_spelling, context };
    for (const char *at = word;; at = g_utf8_next_char(at)) {
        struct range range = range_agreeing(dictionary, word, at - word);
        typos_add_or_change(&walk, at, range);
        if (!*at || range_is_empty(range))
            return;
        typos_drop_or_swap(&walk, at);
    }
}
