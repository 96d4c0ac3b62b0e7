/* House numbers. Each has a key that is the same however it is written: "10с3", "10 стр. 3" and
 * "д. 10 c3" all have the key "10 c 3". */
#pragma once

#include "core/addresses/index.h"
#include "core/addresses/words.h"

/* Sets `key` to that of these words. */
void house_number_key(GString *key, const struct word *words, size_t count);

void index_add_house_numbers(struct address_index *index);

/* Returns the street's entries in `index->numbers` whose keys are in the range. */
struct range street_find_numbers(const struct address_index *index, uint32_t street,
                                 struct range keys);

/* Returns where a number that the map lacks would be: at the house with the closest number, or at
 * the middle of a street that has none. */
struct map_point street_guess_position(const struct address_index *index, uint32_t street,
                                       long number);
