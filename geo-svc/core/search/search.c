/* Keeps the best drivers so far in a heap, and narrows the search to the farthest of them. */
#include "core/search/search.h"

/* Blurring moves a point by at most half the diagonal of its cell. The slack covers rounding. */
static const double blur_m = 109, slack_m = 0.01;

/* Where each group of traits begins. A driver has a bit for each number of seats from 2 up to what
 * they have, as far as the bits go. */
enum {
    TRAIT_FEATURES = 0,
    TRAIT_CLASS = 16,
    TRAIT_CARRYING = TRAIT_CLASS + KINDS_MAX,
    TRAIT_SEATS = TRAIT_CARRYING + KINDS_MAX,
    TRAIT_OFFERS = 61,
};

static const unsigned barring_flags[] = {
    [OFFERS_ANY] = 0, [OFFERS_ROOM] = DRIVER_RESERVED, [OFFERS_NONE] = DRIVER_OFFERED
};

static uint64_t trait(int group, int index)
{
    return UINT64_C(1) << (group + index);
}

static uint64_t vehicle_traits(unsigned features, int carrying, int64_t seats)
{
    int seat_bits = (int)CLAMP(seats - 1, 0, TRAIT_OFFERS - TRAIT_SEATS);
    return (uint64_t)features << TRAIT_FEATURES | trait(TRAIT_CARRYING, carrying) |
           (trait(TRAIT_SEATS, seat_bits) - trait(TRAIT_SEATS, 0));
}

uint64_t state_traits(const struct driver_state *state)
{
    uint64_t traits = vehicle_traits(state->features, state->carrying, state->seats) |
                      trait(TRAIT_CLASS, state->class);
    for (int offers = OFFERS_ANY; offers <= OFFERS_NONE; offers++)
        traits |= state->flags & barring_flags[offers] ? 0 : trait(TRAIT_OFFERS, offers);
    return traits;
}

static bool state_suits(const struct driver_state *state, const struct search_terms *terms)
{
    struct vehicle vehicle = state_vehicle(state);
    return state->flags & DRIVER_AVAILABLE && !(state->flags & barring_flags[terms->offers]) &&
           state->carrying == terms->joining && vehicle_meets(&vehicle, &terms->needs);
}

static double gap_of(double distance_m)
{
    double degrees = (distance_m + slack_m) / METRES_PER_DEGREE;
    return degrees * degrees;
}

static void search_narrow(struct search *search, double bound_m)
{
    search->gap_max = gap_of(bound_m);
    search->point_gap_max = search->terms->blurred ? gap_of(bound_m + blur_m) : search->gap_max;
}

/* No path within reach goes nearer to a pole than `farthest_lat`, where degrees of longitude are at
 * their shortest. */
void search_begin(struct search *search, const struct search_terms *terms, int64_t fresh_since_ms,
                  struct found *found)
{
    const struct needs *needs = &terms->needs;
    double farthest_lat = fabs(terms->point.lat) + (terms->radius_m + blur_m) / METRES_PER_DEGREE;
    *search = (struct search){
        .terms = terms,
        .fresh_since_ms = fresh_since_ms,
        .all_traits = vehicle_traits(needs->features, terms->joining, needs->seats) |
                      trait(TRAIT_OFFERS, terms->offers),
        .any_traits = needs->classes ? (uint64_t)needs->classes << TRAIT_CLASS : UINT64_MAX,
        .lon_scale = farthest_lat < 90 ? cos(farthest_lat * RADIANS_PER_DEGREE) : 0,
        .found = found,
        .measured = terms->point,
    };
    search_narrow(search, terms->radius_m);
}

static struct point point_as_shown(struct point point, const struct search_terms *terms)
{
    return terms->blurred ? geohash_centre(geohash_encode(point, BLUR_PRECISION)) : point;
}

struct fix found_fix(const struct found *found, const struct search_terms *terms)
{
    struct fix fix;
    fix_unpack(found->fix, &fix);
    fix.point = point_as_shown(fix.point, terms);
    return fix;
}

static double search_measure_m(struct search *search, struct point point)
{
    if (point.lat != search->measured.lat || point.lon != search->measured.lon) {
        search->measured = point;
        search->measured_m = point_distance_m(search->terms->point, point);
    }
    return search->measured_m;
}

static int id_compare(const void *id, const void *item)
{
    return strcmp(id, *(const char *const *)item);
}

static bool terms_exclude(const struct search_terms *terms, const char *id)
{
    return terms->excluded.count > 0 && bsearch(id, terms->excluded.items, terms->excluded.count,
                                                sizeof(const char *), id_compare);
}

int found_compare(const void *one, const void *other)
{
    const struct found *first = one, *second = other;
    if (first->distance_m != second->distance_m)
        return first->distance_m < second->distance_m ? -1 : 1;
    return strcmp(first->id, second->id);
}

static void heap_add(struct found *heap, size_t count, struct found item)
{
    size_t at = count;
    for (; at > 0 && found_compare(&heap[(at - 1) / 2], &item) < 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

static void heap_replace_top(struct found *heap, size_t count, struct found item)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && found_compare(&heap[child], &heap[child + 1]) < 0;
        if (found_compare(&item, &heap[child]) >= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

void search_consider(struct search *search, const char *id, const char *record)
{
    const struct search_terms *terms = search->terms;
    struct record driver;
    record_unpack(record, RECORD_SIZE, &driver);
    if (!state_suits(&driver.state, terms) || !fix_is_fresh(&driver.fix, search->fresh_since_ms))
        return;
    struct found candidate = { id, record,
                               search_measure_m(search, point_as_shown(driver.fix.point, terms)) };
    bool is_full = search->count == (size_t)terms->limit;
    if (candidate.distance_m > terms->radius_m ||
        (is_full && found_compare(&candidate, search->found) >= 0) || terms_exclude(terms, id))
        return;
    if (is_full)
        heap_replace_top(search->found, search->count, candidate);
    else
        heap_add(search->found, search->count++, candidate);
    if (search->count == (size_t)terms->limit)
        search_narrow(search, search->found->distance_m);
}

size_t search_end(struct search *search)
{
    struct found *heap = search->found;
    for (size_t left = search->count; left > 1; left--) {
        struct found farthest = heap[0];
        heap_replace_top(heap, left - 1, heap[left - 1]);
        heap[left - 1] = farthest;
    }
    return search->count;
}
