/* A priority queue of numbered items that gives the least key first, for shortest-path searches. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct heap_entry {
    double key;
    size_t item;
};

/* A zeroed heap is empty, and so is one whose count is set to 0. */
struct heap {
    struct heap_entry *entries;
    size_t count, room;
};

void heap_push(struct heap *heap, double key, size_t item);

/* Takes out the entry with the least key. Returns false if the heap is empty. */
bool heap_pop(struct heap *heap, struct heap_entry *least);

void heap_clear(struct heap *heap);

#define auto_heap __attribute__((cleanup(heap_clear))) struct heap
