/* Forms parties, words their searches, and deals the cars that they find among the members. */
#include "core/matching/party.h"

#include "base/geohash.h"

/* Fewer waiters than CROWD_MIN do not run out of each one's own candidates. RIVALS_MAX is about as
 * many as one search can find cars for, and a grab's rivals share RIVALS_OFFERS_MAX offers. */
enum { CROWD_MIN = 13, RIVALS_MAX = 480, RIVALS_OFFERS_MAX = 500 };

/* A spot is a cell of the demand map, or one 150 m across where searches reach less than a
 * kilometre. So many waiters there share a search, which finds at most so many cars. */
enum { SHORT_RADIUS_M = 1000, SHARERS_MIN = 8, SHARED_LIMIT = 250 };

struct forming {
    struct arena *arena;
    GArray *parties;
    GHashTable *numbers; /* of each party, from 1, by its group and its kind of search */
};

static struct forming forming_new(struct arena *arena)
{
    return (struct forming){
        arena,
        arena_own(arena, g_array_new(false, true, sizeof(struct party)),
                  (GDestroyNotify)g_array_unref),
        arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  (GDestroyNotify)g_hash_table_unref),
    };
}

static struct party *forming_add(struct forming *forming, struct waiter *waiter)
{
    struct party party = { arena_own(forming->arena, g_ptr_array_new(),
                                     (GDestroyNotify)g_ptr_array_unref) };
    g_ptr_array_add(party.members, waiter);
    g_array_append_val(forming->parties, party);
    return &g_array_index(forming->parties, struct party, forming->parties->len - 1);
}

/* Puts the waiter with those of the same group whose searches are of the same kind. */
static struct party *forming_join(struct forming *forming, struct waiter *waiter, uint64_t group)
{
    const struct needs *needs = &waiter->needs;
    char *key =
        g_strdup_printf("%" G_GUINT64_FORMAT " %d %d %x %x %d", group, waiter->product,
                        waiter->dispatch.mode, needs->classes, needs->features, (int)needs->seats);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(forming->numbers, key));
    g_hash_table_insert(forming->numbers, key,
                        GSIZE_TO_POINTER(number ? number : forming->parties->len + 1));
    if (!number)
        return forming_add(forming, waiter);
    struct party *party = &g_array_index(forming->parties, struct party, number - 1);
    g_ptr_array_add(party->members, waiter);
    return party;
}

static uint64_t waiter_spot(const struct waiter *waiter)
{
    int precision = MAP_PRECISION + (waiter->dispatch.radius_m < SHORT_RADIUS_M);
    return geohash_encode(waiter->pickup.point, precision).bits << 4 | precision;
}

GArray *parties_by_spot(struct waiter *waiters, size_t count, struct arena *arena)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (const struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        void *spot = GSIZE_TO_POINTER(waiter_spot(waiter));
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, spot));
        g_hash_table_insert(counts, spot, GSIZE_TO_POINTER(before + 1));
    }
    struct forming forming = forming_new(arena);
    for (struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        uint64_t spot = waiter_spot(waiter);
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(spot))) < SHARERS_MIN)
            forming_add(&forming, waiter);
        else
            forming_join(&forming, waiter, spot);
    }
    return forming.parties;
}

/* A set of empty cars that are linked by the waiters who found them. Each car starts as a set of
 * its own, and the totals are kept at the root of a union-find tree. */
struct contest {
    struct contest *parent;
    int64_t cars, wanted_room;
    size_t waiters, admitted;
};

static struct contest *contest_root(struct contest *contest)
{
    for (; contest->parent; contest = contest->parent)
        if (contest->parent->parent)
            contest->parent = contest->parent->parent;
    return contest;
}

/* Joins the sets of the waiter's empty cars into one. NULL if it found none. */
static struct contest *waiter_contest(const struct waiter *waiter, struct contest *contests)
{
    const struct candidate *candidates = waiter->candidates.items;
    struct contest *joined = NULL;
    for (size_t i = 0; i < waiter->candidates.count && !candidates[i].is_shared; i++) {
        struct contest *root = contest_root(&contests[candidates[i].car->index]);
        joined = joined ? joined : root;
        if (root != joined)
            root->parent = joined;
    }
    return joined;
}

static struct contest *contests_count(const struct waiter *waiters, size_t count, size_t car_count,
                                      struct arena *arena)
{
    struct contest *contests = ARENA_NEW(arena, struct contest, car_count);
    for (size_t i = 0; i < count; i++)
        waiter_contest(&waiters[i], contests);
    for (size_t i = 0; i < car_count; i++)
        contest_root(&contests[i])->cars++;
    for (size_t i = 0; i < count; i++) {
        struct contest *contest = waiter_contest(&waiters[i], contests);
        if (!contest)
            continue;
        contest->waiters++;
        contest->wanted_room += waiter_offers(&waiters[i]) * waiter_offer_room(&waiters[i]);
    }
    return contests;
}

GArray *parties_of_rivals(struct waiter *waiters, size_t count, size_t car_count,
                          struct arena *arena)
{
    struct contest *contests = contests_count(waiters, count, car_count, arena);
    struct forming forming = forming_new(arena);
    for (struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        struct contest *contest = waiter_contest(waiter, contests);
        if (!contest || contest->waiters < CROWD_MIN ||
            contest->wanted_room <= contest->cars * DRIVER_OFFERS_MAX ||
            contest->admitted++ >= RIVALS_MAX)
            continue;
        struct party *party = forming_join(&forming, waiter, contest - contests);
        party->rivals = MIN(contest->waiters, RIVALS_MAX);
        party->extra_cars = MIN(contest->wanted_room / DRIVER_OFFERS_MAX,
                                MAX((int64_t)party->rivals, RIVALS_OFFERS_MAX / DRIVER_OFFERS_MAX));
    }
    return forming.parties;
}

/* Longitudes are averaged as offsets from the first, since a party may straddle the 180th. */
static struct point party_centre(const struct party *party)
{
    struct waiter *const *members = (struct waiter **)party->members->pdata;
    struct point first = members[0]->pickup.point, centre = first;
    for (unsigned i = 1; i < party->members->len; i++) {
        struct point point = members[i]->pickup.point;
        centre.lat += (point.lat - first.lat) / party->members->len;
        centre.lon += remainder(point.lon - first.lon, 360) / party->members->len;
    }
    return (struct point){ centre.lat, remainder(centre.lon, 360) };
}

/* A search from the members' centre that reaches wherever one of their own would. It finds as many
 * cars as theirs would between them, so that a member at the edge still has the nearest, and as
 * many more as any of them must pass over. */
static struct search_terms party_shared_search(const struct party *party, size_t search)
{
    struct point centre = party_centre(party);
    struct search_terms own[WAITER_SEARCHES_MAX] = { 0 };
    double radius_m = 0;
    int64_t between_them = 0, passed_over = 0;
    for (unsigned i = 0; i < party->members->len; i++) {
        waiter_searches(party->members->pdata[i], own);
        radius_m =
            fmax(radius_m, own[search].radius_m + point_distance_m(centre, own[search].point));
        between_them += own[search].limit;
        passed_over = MAX(passed_over, (int64_t)own[search].excluded.count);
    }
    int64_t limit =
        party->rivals ? party->extra_cars + own[search].limit : MIN(between_them, SHARED_LIMIT);
    struct search_terms shared = own[search];
    shared.point = centre;
    shared.radius_m = fmin(radius_m, SEARCH_RADIUS_MAX_M);
    shared.limit = MIN(limit + passed_over, SEARCH_LIMIT_MAX);
    shared.excluded = (struct list){ 0 };
    return shared;
}

size_t party_searches(const struct party *party,
                      struct search_terms searches[static WAITER_SEARCHES_MAX])
{
    size_t count = waiter_searches(party->members->pdata[0], searches);
    if (party->rivals)
        count = 1;
    for (size_t i = 0; i < count && (party->rivals || party->members->len > 1); i++)
        searches[i] = party_shared_search(party, i);
    return count;
}

/* The cars that the waiter's own search would give, but for those that rivals have filled. */
static GArray *waiter_nearest_cars(const struct waiter *waiter, size_t search,
                                   const GPtrArray *cars)
{
    struct search_terms terms[WAITER_SEARCHES_MAX];
    waiter_searches(waiter, terms);
    GArray *nearest = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned i = 0; i < cars->len; i++) {
        struct car *car = cars->pdata[i];
        if (car->reserved_slots + waiter_offer_room(waiter) > DRIVER_OFFERS_MAX)
            continue;
        struct candidate found = { car, point_distance_m(car->place.point, waiter->pickup.point),
                                   .is_shared = search > 0 };
        unsigned place = nearest->len;
        while (place > 0 &&
               found.distance_m < g_array_index(nearest, struct candidate, place - 1).distance_m)
            place--;
        if (place < terms[search].limit && found.distance_m <= terms[search].radius_m &&
            !waiter_excludes(waiter, car->id))
            g_array_insert_val(nearest, place, found);
        g_array_set_size(nearest, MIN(nearest->len, terms[search].limit));
    }
    return nearest;
}

static void waiter_add_candidates(struct waiter *waiter, const GArray *found, struct arena *arena)
{
    const struct candidate *held = waiter->candidates.items;
    size_t held_count = waiter->candidates.count, count = 0;
    struct candidate *all = ARENA_NEW(arena, struct candidate, held_count + found->len);
    for (; count < held_count; count++)
        all[count] = held[count];
    for (unsigned i = 0; i < found->len; i++) {
        const struct candidate *candidate = &g_array_index(found, struct candidate, i);
        size_t same = 0;
        while (same < held_count && held[same].car != candidate->car)
            same++;
        if (same == held_count)
            all[count++] = *candidate;
    }
    waiter->candidates = (struct list){ all, count };
}

/* Each rival in turn is dealt the nearest cars that are left, so that all can be served with lists
 * that stay short. A deal binds nobody: the match may still choose any candidate for anyone. */
static void waiter_claim(const struct waiter *waiter, const GArray *nearest)
{
    for (unsigned i = 0; i < nearest->len && i < waiter_offers(waiter); i++)
        g_array_index(nearest, struct candidate, i).car->reserved_slots +=
            waiter_offer_room(waiter);
}

/* Rivals race in smaller groups, or the first of them would take up every driver's room. */
static void waiter_share_room(struct waiter *waiter, const struct party *party, size_t car_count)
{
    int64_t share =
        (int64_t)(MIN(car_count * DRIVER_OFFERS_MAX, RIVALS_OFFERS_MAX) / party->rivals);
    waiter->dispatch.grab_size = CLAMP(share, 1, waiter->dispatch.grab_size);
    waiter->has_cars_enough = car_count >= party->rivals;
}

void party_deal(const struct party *party, size_t search, const GPtrArray *cars,
                struct arena *arena)
{
    for (unsigned i = 0; i < party->members->len; i++) {
        struct waiter *waiter = party->members->pdata[i];
        g_autoptr(GArray) nearest = waiter_nearest_cars(waiter, search, cars);
        waiter_add_candidates(waiter, nearest, arena);
        if (!party->rivals)
            continue;
        waiter_share_room(waiter, party, cars->len);
        waiter_claim(waiter, nearest);
    }
}
