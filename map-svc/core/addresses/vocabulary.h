/* What search knows of languages. Every word here is as words_read() would give it. */
#pragma once

#include <stdbool.h>

/* Rows of words that stand for each other, separated by spaces. The table ends with NULL. */
extern const char *const vocabulary_synonyms[];

/* Whether it is the "th" of "35th", or the like. */
bool vocabulary_is_ordinal_ending(const char *word);

/* Returns 42 for "forty" and "second", or 0 if the words are not such a pair. */
int vocabulary_compound_ordinal(const char *tens, const char *units);

/* Whether it only announces a house number, like "no", or only ends one, like "号". */
bool vocabulary_is_number_sign(const char *word);
bool vocabulary_is_number_counter(const char *word);

/* Whether it says nothing about where a car should stop, like "apt" or "the". */
bool vocabulary_is_filler(const char *word);

/* Returns the one spelling of a word that is part of a house number, or else the word itself. */
const char *vocabulary_number_part(const char *word);

/* Whether it is a word for a street in a language that writes the house number first. */
bool vocabulary_puts_number_first(const char *word);
