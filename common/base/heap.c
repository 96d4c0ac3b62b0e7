/* Keeps a binary heap in an array that doubles when it is full. */
#include "base/heap.h"

#include <glib.h>

void heap_push(struct heap *heap, double key, size_t item)
{
    if (heap->count == heap->room) {
        heap->room = MAX(64, 2 * heap->room);
        heap->entries = g_renew(struct heap_entry, heap->entries, heap->room);
    }
    size_t at = heap->count++;
    for (; at > 0 && key < heap->entries[(at - 1) / 2].key; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = (struct heap_entry){ key, item };
}

bool heap_pop(struct heap *heap, struct heap_entry *least)
{
    if (heap->count == 0)
        return false;
    struct heap_entry *entries = heap->entries;
    *least = entries[0];
    struct heap_entry last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (last.key <= entries[child].key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return true;
}

void heap_clear(struct heap *heap)
{
    g_free(heap->entries);
    *heap = (struct heap){ 0 };
}
