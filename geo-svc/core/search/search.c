/* Keeps a frontier of unread cells, which are fine around the point and coarser further out, and
 * hands them out in widening rings. */
#include "core/search/search.h"

enum { FIRST_RING_M = 300, RING_GROWTH = 3 };

struct unread {
    struct geohash cell;
    double distance_m;
};

struct search {
    const struct search_terms *terms;
    int64_t fresh_since_ms;
    GArray *frontier; /* together with what was read, it covers the whole circle */
    double ring_m;
    struct box reach; /* around the bound, to rule out most things with no trigonometry */
    struct found *found;
    size_t count;
};

/* Returns the distance beyond which no driver can get into the results. */
static double search_bound_m(const struct search *search)
{
    bool full = search->count == (size_t)search->terms->limit;
    return full ? search->found[search->count - 1].distance_m : search->terms->radius_m;
}

static void search_narrow(struct search *search)
{
    search->reach = box_around(search->terms->point, search_bound_m(search) + 1);
}

bool search_wants_vehicle(const struct search *search, const struct driver_state *state)
{
    struct vehicle vehicle = state_vehicle(state);
    return state->carrying == search->terms->joining &&
           vehicle_meets(&vehicle, &search->terms->needs);
}

/* A finest bucket is named by the first of its cells, which is the south-western. */
struct box bucket_box(struct geohash cell)
{
    struct box box = geohash_box(cell);
    if (cell.precision < BUCKET_FINEST)
        return box;
    struct box last = geohash_box((struct geohash){ cell.bits + FINEST_CELLS - 1, cell.precision });
    return (struct box){ box.south, box.west, last.north, last.east };
}

/* A cell that is too coarse to have a bucket is split without being read. If the default vehicle
 * will do, so is any coarse cell that holds the point itself. It is likely to have one, and this
 * saves two round trips. */
void search_add_cell(struct search *search, struct geohash cell)
{
    struct box box = bucket_box(cell);
    if (!box_overlaps(search->reach, box))
        return;
    struct unread unread = { cell, box_distance_m(box, search->terms->point) };
    if (unread.distance_m > search_bound_m(search))
        return;
    bool likely = unread.distance_m == 0 && search_wants_vehicle(search, &default_state);
    if (cell.precision >= (likely ? BUCKET_FINE : BUCKET_COARSEST))
        g_array_append_val(search->frontier, unread);
    else
        search_add_parts(search, cell);
}

void search_add_parts(struct search *search, struct geohash cell)
{
    for (int i = 0; i < GEOHASH_CHILDREN; i += cell.precision == BUCKET_FINE ? FINEST_CELLS : 1)
        search_add_cell(search, geohash_child(cell, i));
}

struct search *search_new(const struct search_terms *terms, int64_t fresh_since_ms)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){ terms, fresh_since_ms,
                               .frontier = g_array_new(false, false, sizeof(struct unread)),
                               .found = g_new0(struct found, terms->limit + 1) };
    search_narrow(search);
    search_add_cell(search, (struct geohash){ 0 });
    return search;
}

void search_free(struct search *search)
{
    g_array_free(search->frontier, true);
    g_free(search->found);
    g_free(search);
}

static int unread_farthest_first(const void *one, const void *other)
{
    double gap_m =
        ((const struct unread *)other)->distance_m - ((const struct unread *)one)->distance_m;
    return (gap_m > 0) - (gap_m < 0);
}

size_t search_next_cells(struct search *search, struct geohash cells[static SEARCH_CELLS_MAX])
{
    GArray *frontier = search->frontier;
    g_array_sort(frontier, unread_farthest_first);
    size_t count = 0;
    while (frontier->len > 0 && count < SEARCH_CELLS_MAX) {
        const struct unread *nearest = &g_array_index(frontier, struct unread, frontier->len - 1);
        if (nearest->distance_m > search_bound_m(search) ||
            (nearest->distance_m > search->ring_m && count > 0))
            break;
        while (nearest->distance_m > search->ring_m)
            search->ring_m = MAX(FIRST_RING_M, search->ring_m * RING_GROWTH);
        /* Two areas can name the same cell. */
        if (count == 0 || !geohash_equals(cells[count - 1], nearest->cell))
            cells[count++] = nearest->cell;
        g_array_set_size(frontier, frontier->len - 1);
    }
    return count;
}

static bool state_suits(const struct driver_state *state, const struct search *search)
{
    static const unsigned barring_flags[] = {
        [OFFERS_ANY] = 0, [OFFERS_ROOM] = DRIVER_RESERVED, [OFFERS_NONE] = DRIVER_OFFERED
    };
    return state->flags & DRIVER_AVAILABLE &&
           !(state->flags & barring_flags[search->terms->offers]) &&
           search_wants_vehicle(search, state);
}

static bool search_excludes(const struct search *search, const char *id)
{
    const char *const *excluded = search->terms->excluded.items;
    for (size_t i = 0; i < search->terms->excluded.count; i++)
        if (strcmp(excluded[i], id) == 0)
            return true;
    return false;
}

/* A driver who is crossing a border can be read in two areas. This drops an older result for the
 * same driver, and returns whether the candidate should be added. */
static bool search_drop_older(struct search *search, const struct found *candidate)
{
    for (struct found *found = search->found; found < search->found + search->count; found++) {
        if (strcmp(found->id, candidate->id) != 0)
            continue;
        if (found->fix.at_ms >= candidate->fix.at_ms)
            return false;
        search->count--;
        memmove(found, found + 1, (search->found + search->count - found) * sizeof *found);
        break;
    }
    return true;
}

static bool found_precedes(const struct found *one, const struct found *other)
{
    return one->distance_m != other->distance_m ? one->distance_m < other->distance_m
                                                : strcmp(one->id, other->id) < 0;
}

static void search_insert(struct search *search, const struct found *candidate)
{
    size_t place = search->count;
    for (; place > 0 && found_precedes(candidate, &search->found[place - 1]); place--)
        search->found[place] = search->found[place - 1];
    search->found[place] = *candidate;
    search->count = MIN(search->count + 1, (size_t)search->terms->limit);
    search_narrow(search);
}

void search_consider(struct search *search, const char *id, const struct record *record)
{
    if (!state_suits(&record->state, search) || !fix_is_fresh(&record->fix, search->fresh_since_ms))
        return;
    /* A blurred point stays inside its bucket's cell, so the frontier's bounds still hold. */
    struct point point = search->terms->blurred
                             ? geohash_centre(geohash_encode(record->fix.point, BUCKET_FINEST))
                             : record->fix.point;
    if (!box_overlaps(search->reach, box_of(point)))
        return;

    struct found candidate = { .fix = record->fix,
                               .distance_m = point_distance_m(search->terms->point, point) };
    if (candidate.distance_m > search_bound_m(search) || search_excludes(search, id))
        return;
    candidate.fix.point = point;
    g_strlcpy(candidate.id, id, sizeof candidate.id);
    if (search_drop_older(search, &candidate))
        search_insert(search, &candidate);
}

void search_consider_bucket(struct search *search, struct geohash cell, const struct bucket *bucket)
{
    const char *id = bucket->ids->str;
    for (size_t i = 0; i < bucket->count; i++, id += strlen(id) + 1)
        if (*id)
            search_consider(search, id, &bucket->records[i]);
        else
            search_add_parts(search, cell);
}

void bucket_clear(struct bucket *bucket)
{
    if (bucket->ids)
        g_string_free(bucket->ids, true);
    g_free(bucket->records);
}

const struct search_terms *search_terms_of(const struct search *search)
{
    return search->terms;
}

const struct found *search_results(const struct search *search, size_t *count)
{
    *count = search->count;
    return search->found;
}
