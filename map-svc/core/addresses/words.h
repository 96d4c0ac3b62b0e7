/* Cuts a name or a query into words that compare equal whatever their case and accents. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A set of words fits in a uint64_t. What does not fit in these limits is left out. */
enum { WORDS_MAX = 64, WORDS_BYTES_MAX = 1024 };

struct word {
    const char *text;
    bool is_number;  /* only ASCII digits; "10c3" is three words */
    bool is_ordinal; /* a number that was written as "35th" */
    bool is_glued;   /* nothing separates it from the word before */
    bool is_piece;   /* only part of a word, in a script that is written without spaces */
};

struct words {
    struct word items[WORDS_MAX];
    size_t count;
    char bytes[WORDS_BYTES_MAX];
    size_t used;
};

/* The text is UTF-8. One that is not valid has no words. */
void words_read(struct words *words, const char *text);
