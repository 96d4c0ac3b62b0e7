/* A set of words, numbered in sorted order, so that the words with one beginning are a range. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct dictionary {
    const char **words;
    uint32_t count;
};

/* From `first` up to, but not including, `end`. */
struct range {
    uint32_t first, end;
};

static inline bool range_is_empty(struct range range)
{
    return range.first == range.end;
}

/* Collects words for a dictionary, and gives each a number to use until they are sorted. */
struct dictionary_draft {
    GStringChunk *texts;
    GHashTable *numbers;
};

/* The dictionary will last as long as the arena. */
struct dictionary_draft dictionary_start(struct arena *arena);
uint32_t dictionary_add(struct dictionary_draft *draft, const char *word);

/* Ends the draft. Returns each word's number in the dictionary by its number in the draft, in an
 * array for g_free(). */
uint32_t *dictionary_finish(struct dictionary_draft *draft, struct dictionary *dictionary,
                            struct arena *arena);

/* These return the word itself, or all the words that begin with it. */
struct range dictionary_find(const struct dictionary *dictionary, const char *word);
struct range dictionary_find_starting(const struct dictionary *dictionary, const char *start);

/* Calls back with the spellings that differ from the word by a letter added, dropped or changed, or
 * by two letters swapped. It leaves out many that no word begins with, but not all. */
void dictionary_each_typo(const struct dictionary *dictionary, const char *word,
                          void (*on_spelling)(const char *spelling, void *context), void *context);
