/* An area's drivers by id: a hash table that grows and shrinks a few slots at a time.
 *
 * A driver's slot is given by the top bits of their hash, so the slots are in the order of the
 * hashes whatever the table's size. A hash therefore serves as the cursor of a scan, and as the
 * mark of how far a resize has come. */
#pragma once

#include "driver.h"

#define TABLE_END (UINT64_C(1) << 32)

struct slots {
    struct driver **chains;
    int shift; /* from a hash to its slot's index */
};

struct table {
    struct slots slots, resized;
    uint64_t moved; /* the hashes below this are in `resized`; 0 unless a resize is under way */
    size_t count;
    uint64_t secret[2]; /* keys the hash, so that nobody can choose ids that share a slot */
};

void table_init(struct table *table);

/* Frees the slots, but not the drivers. */
void table_clear(struct table *table);
size_t table_bytes(const struct table *table);

uint32_t table_hash(const struct table *table, const char *id);

/* Returns the head of the chain that has the drivers with this hash. */
struct driver **table_slot(const struct table *table, uint32_t hash);
struct driver *table_find(const struct table *table, const char *id, uint32_t hash);

void table_add(struct table *table, struct driver *driver);
void table_remove(struct table *table, const struct driver *driver);

/* Returns the first of the drivers in the slot at `*cursor`, or NULL, and moves the cursor to the
 * next slot. A scan from 0 to TABLE_END meets every driver who is there throughout, and may meet
 * some twice if the table shrinks meanwhile. */
struct driver *table_scan(const struct table *table, uint64_t *cursor);
