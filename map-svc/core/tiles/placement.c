/* Decides each candidate only when a tile, or another candidate, depends on it. */
#include "core/tiles/placement.h"

#include <math.h>

enum verdict { UNDECIDED, SHOWN, HIDDEN };

struct cell_candidates {
    int64_t key;
    GArray *labels; /* the strongest first */
    enum verdict *verdicts;
};

struct placement {
    candidate_source source;
    void *context;
    GHashTable *cells;
};

struct cell cell_at(struct pixel pixel)
{
    return (struct cell){ (int32_t)floor(pixel.x / TILE_PX), (int32_t)floor(pixel.y / TILE_PX) };
}

static bool label_beats(const struct label *one, const struct label *other)
{
    if (one->priority != other->priority)
        return one->priority > other->priority;
    return one->middle.x != other->middle.x ? one->middle.x < other->middle.x
                                            : one->middle.y < other->middle.y;
}

static int label_compare(const void *one, const void *other)
{
    return label_beats(other, one) - label_beats(one, other);
}

static void cell_candidates_free(void *item)
{
    struct cell_candidates *candidates = item;
    g_array_unref(candidates->labels);
    g_free(candidates->verdicts);
    g_free(candidates);
}

static struct cell_candidates *placement_cell(struct placement *placement, struct cell cell)
{
    int64_t key = (int64_t)cell.x * INT32_MAX + cell.y;
    struct cell_candidates *candidates = g_hash_table_lookup(placement->cells, &key);
    if (candidates)
        return candidates;
    GArray *labels = g_array_new(false, false, sizeof(struct label));
    placement->source(cell, labels, placement->context);
    g_array_sort(labels, label_compare);
    candidates = g_new(struct cell_candidates, 1);
    *candidates = (struct cell_candidates){ key, labels, g_new0(enum verdict, labels->len) };
    g_hash_table_insert(placement->cells, &candidates->key, candidates);
    return candidates;
}

/* Whether the square of this reach around a pixel meets the cell. */
static bool cell_is_near(struct cell cell, struct pixel pixel, double reach)
{
    return fabs(pixel.x - (cell.x + 0.5) * TILE_PX) <= reach + TILE_PX / 2.0 &&
           fabs(pixel.y - (cell.y + 0.5) * TILE_PX) <= reach + TILE_PX / 2.0;
}

/* Numbers 0 to 8 give the cell itself, and then those around it. */
static struct cell cell_neighbour(struct cell cell, int number)
{
    return (struct cell){ cell.x + (number + 1) % 3 - 1, cell.y + (number / 3 + 1) % 3 - 1 };
}

static bool candidate_is_shown(struct placement *placement, struct cell_candidates *candidates,
                               size_t index);

static bool cell_hides(struct placement *placement, struct cell cell, const struct label *label)
{
    if (!cell_is_near(cell, label->middle,
                      fmax(label->repeat_px, label_reach(label) + LABEL_REACH_PX)))
        return false;
    struct cell_candidates *rivals = placement_cell(placement, cell);
    for (size_t i = 0; i < rivals->labels->len; i++) {
        const struct label *rival = &g_array_index(rivals->labels, struct label, i);
        if (!label_beats(rival, label))
            break;
        if (rivals->verdicts[i] != HIDDEN && labels_clash(rival, label) &&
            candidate_is_shown(placement, rivals, i))
            return true;
    }
    return false;
}

static bool candidate_is_shown(struct placement *placement, struct cell_candidates *candidates,
                               size_t index)
{
    const struct label *label = &g_array_index(candidates->labels, struct label, index);
    if (candidates->verdicts[index] == UNDECIDED) {
        bool is_hidden = false;
        for (int number = 0; number < 9 && !is_hidden; number++)
            is_hidden =
                cell_hides(placement, cell_neighbour(cell_at(label->middle), number), label);
        candidates->verdicts[index] = is_hidden ? HIDDEN : SHOWN;
    }
    return candidates->verdicts[index] == SHOWN;
}

GArray *labels_place(struct cell tile, candidate_source source, void *context)
{
    g_autoptr(GHashTable) cells =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, cell_candidates_free);
    struct placement placement = { source, context, cells };
    GArray *shown = g_array_new(false, false, sizeof(struct label));
    for (int number = 0; number < 9; number++) {
        struct cell_candidates *near = placement_cell(&placement, cell_neighbour(tile, number));
        for (size_t i = 0; i < near->labels->len; i++) {
            const struct label *label = &g_array_index(near->labels, struct label, i);
            /* The corners of a text lie a little outside the discs that stand for it. */
            if (cell_is_near(tile, label->middle, label_reach(label) + label->height / 2) &&
                candidate_is_shown(&placement, near, i))
                g_array_append_val(shown, *label);
        }
    }
    return shown;
}
