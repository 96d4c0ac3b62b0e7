/* Forms search groups, works out their shared searches, and shares out the cars that they find. */
#include "core/matching/search_group.h"

#include "base/geohash.h"

/* Fewer trips than CROWD_MIN cannot use up each other's candidates. RIVALS_MAX is about as many as
 * one search can find cars for. The rivals in a grab share RIVALS_OFFERS_MAX offers between
 * them. */
enum { CROWD_MIN = 13, RIVALS_MAX = 480, RIVALS_OFFERS_MAX = 500 };

/* Trips share their first search if at least SHARED_SEARCH_MIN_TRIPS of them are in one cell. That
 * is a cell of the demand map, or one 150 m across if the search radius is below SHORT_RADIUS_M. */
enum { SHORT_RADIUS_M = 1000, SHARED_SEARCH_MIN_TRIPS = 8, SHARED_SEARCH_MAX_CARS = 250 };

enum { DEEP_SEARCHES_MAX = 25 }; /* in one round */

struct grouping {
    struct arena *arena;
    GArray *groups;
    GHashTable *numbers; /* each group's position in the array, from 1, by its key */
};

static struct grouping grouping_new(struct arena *arena)
{
    return (struct grouping){
        arena,
        arena_own(arena, g_array_new(false, true, sizeof(struct search_group)),
                  (GDestroyNotify)g_array_unref),
        arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  (GDestroyNotify)g_hash_table_unref),
    };
}

static struct search_group *grouping_add(struct grouping *grouping, struct waiting_trip *trip)
{
    struct search_group group = { arena_own(grouping->arena, g_ptr_array_new(),
                                            (GDestroyNotify)g_ptr_array_unref) };
    g_ptr_array_add(group.members, trip);
    g_array_append_val(grouping->groups, group);
    return &g_array_index(grouping->groups, struct search_group, grouping->groups->len - 1);
}

/* Puts the trip in the group of those that are in the same cell or cluster and need the same kind
 * of car. */
static struct search_group *grouping_join(struct grouping *grouping, struct waiting_trip *trip,
                                          uint64_t area)
{
    const struct needs *needs = &trip->needs;
    char *key =
        g_strdup_printf("%" G_GUINT64_FORMAT " %d %d %x %x %d", area, trip->product,
                        trip->dispatch.mode, needs->classes, needs->features, (int)needs->seats);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(grouping->numbers, key));
    g_hash_table_insert(grouping->numbers, key,
                        GSIZE_TO_POINTER(number ? number : grouping->groups->len + 1));
    if (!number)
        return grouping_add(grouping, trip);
    struct search_group *group = &g_array_index(grouping->groups, struct search_group, number - 1);
    g_ptr_array_add(group->members, trip);
    return group;
}

static uint64_t trip_cell(const struct waiting_trip *trip)
{
    int precision = MAP_PRECISION + (trip->dispatch.radius_m < SHORT_RADIUS_M);
    return geohash_encode(trip->pickup.point, precision).bits << 4 | precision;
}

static GArray *trips_group_by_cell(const GPtrArray *trips, struct arena *arena)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < trips->len; i++) {
        void *cell = GSIZE_TO_POINTER(trip_cell(trips->pdata[i]));
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, cell));
        g_hash_table_insert(counts, cell, GSIZE_TO_POINTER(before + 1));
    }
    struct grouping grouping = grouping_new(arena);
    for (unsigned i = 0; i < trips->len; i++) {
        uint64_t cell = trip_cell(trips->pdata[i]);
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(cell))) <
            SHARED_SEARCH_MIN_TRIPS)
            grouping_add(&grouping, trips->pdata[i]);
        else
            grouping_join(&grouping, trips->pdata[i], cell);
    }
    return grouping.groups;
}

GArray *search_groups_by_cell(struct waiting_trip *trips, size_t count, struct arena *arena)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (struct waiting_trip *trip = trips; trip < trips + count; trip++) {
        trip->round_size = count;
        g_ptr_array_add(all, trip);
    }
    return trips_group_by_cell(all, arena);
}

GArray *search_groups_to_seek_finishing(struct waiting_trip *trips, size_t count,
                                        struct arena *arena)
{
    g_autoptr(GPtrArray) seeking = g_ptr_array_new();
    for (struct waiting_trip *trip = trips; trip < trips + count; trip++)
        if (waiting_trip_seek_finishing(trip))
            g_ptr_array_add(seeking, trip);
    return trips_group_by_cell(seeking, arena);
}

/* A set of empty cars that are linked by the trips that have them as candidates. The trips of one
 * cluster compete only with each other. Clusters are a union-find forest with one node for each
 * car, and the totals are kept at the roots. */
struct car_cluster {
    struct car_cluster *parent;
    int64_t cars, wanted_slots;
    size_t trips, admitted;
};

static struct car_cluster *cluster_root(struct car_cluster *cluster)
{
    for (; cluster->parent; cluster = cluster->parent)
        if (cluster->parent->parent)
            cluster->parent = cluster->parent->parent;
    return cluster;
}

/* Merges the clusters of the trip's empty cars, and returns the root. Returns NULL if the trip has
 * no empty candidate. */
static struct car_cluster *trip_cluster(const struct waiting_trip *trip,
                                        struct car_cluster *clusters)
{
    const struct candidate *candidates = trip->candidates.items;
    struct car_cluster *joined = NULL;
    for (size_t i = 0; i < trip->candidates.count && !candidates[i].is_shared; i++) {
        struct car_cluster *root = cluster_root(&clusters[candidates[i].car->index]);
        joined = joined ? joined : root;
        if (root != joined)
            root->parent = joined;
    }
    return joined;
}

static struct car_cluster *clusters_build(const struct waiting_trip *trips, size_t count,
                                          size_t car_count, struct arena *arena)
{
    struct car_cluster *clusters = ARENA_NEW(arena, struct car_cluster, car_count);
    for (size_t i = 0; i < count; i++)
        trip_cluster(&trips[i], clusters);
    for (size_t i = 0; i < car_count; i++)
        cluster_root(&clusters[i])->cars++;
    for (size_t i = 0; i < count; i++) {
        struct car_cluster *cluster = trip_cluster(&trips[i], clusters);
        if (!cluster)
            continue;
        cluster->trips++;
        cluster->wanted_slots +=
            waiting_trip_offer_count(&trips[i]) * waiting_trip_offer_slots(&trips[i]);
    }
    return clusters;
}

GArray *search_groups_of_rivals(struct waiting_trip *trips, size_t count, size_t car_count,
                                struct arena *arena)
{
    struct car_cluster *clusters = clusters_build(trips, count, car_count, arena);
    struct grouping grouping = grouping_new(arena);
    for (struct waiting_trip *trip = trips; trip < trips + count; trip++) {
        struct car_cluster *cluster = trip_cluster(trip, clusters);
        if (!cluster || cluster->trips < CROWD_MIN ||
            cluster->wanted_slots <= cluster->cars * DRIVER_OFFERS_MAX ||
            cluster->admitted++ >= RIVALS_MAX)
            continue;
        struct search_group *group = grouping_join(&grouping, trip, cluster - clusters);
        group->rivals = MIN(cluster->trips, RIVALS_MAX);
        group->extra_cars = MIN(cluster->wanted_slots / DRIVER_OFFERS_MAX,
                                MAX((int64_t)group->rivals, RIVALS_OFFERS_MAX / DRIVER_OFFERS_MAX));
    }
    return grouping.groups;
}

GArray *search_groups_to_deepen(struct waiting_trip *trips, size_t count, struct arena *arena)
{
    struct grouping grouping = grouping_new(arena);
    for (size_t i = 0; i < count && grouping.groups->len < DEEP_SEARCHES_MAX; i++)
        if (waiting_trip_deepen_search(&trips[i]))
            grouping_add(&grouping, &trips[i]);
    return grouping.groups;
}

/* Longitudes are averaged as offsets from the first member's, since a group may straddle the 180th
 * meridian. */
static struct point group_centre(const struct search_group *group)
{
    struct waiting_trip *const *members = (struct waiting_trip **)group->members->pdata;
    struct point first = members[0]->pickup.point, centre = first;
    for (unsigned i = 1; i < group->members->len; i++) {
        struct point point = members[i]->pickup.point;
        centre.lat += (point.lat - first.lat) / group->members->len;
        centre.lon += remainder(point.lon - first.lon, 360) / group->members->len;
    }
    return (struct point){ centre.lat, remainder(centre.lon, 360) };
}

/* Builds one search, from the members' centre, that reaches wherever any of their own would. It
 * asks for as many cars as theirs would between them, so that a member at the edge still gets its
 * nearest. Excluded drivers differ by member and are filtered out afterwards, so it asks for that
 * many more. */
static struct search_terms group_shared_search(const struct search_group *group, size_t search)
{
    struct point centre = group_centre(group);
    struct search_terms own[TRIP_SEARCHES_MAX] = { 0 };
    double radius_m = 0;
    int64_t between_them = 0, passed_over = 0;
    for (unsigned i = 0; i < group->members->len; i++) {
        waiting_trip_searches(group->members->pdata[i], own);
        radius_m =
            fmax(radius_m, own[search].radius_m + point_distance_m(centre, own[search].point));
        between_them += own[search].limit;
        passed_over = MAX(passed_over, (int64_t)own[search].excluded.count);
    }
    int64_t limit = group->rivals ? group->extra_cars + own[search].limit
                                  : MIN(between_them, SHARED_SEARCH_MAX_CARS);
    struct search_terms shared = own[search];
    shared.point = centre;
    shared.radius_m = fmin(radius_m, SEARCH_RADIUS_MAX_M);
    shared.limit = MIN(limit + passed_over, SEARCH_LIMIT_MAX);
    shared.excluded = (struct list){ 0 };
    return shared;
}

size_t search_group_searches(const struct search_group *group,
                             struct search_terms searches[static TRIP_SEARCHES_MAX])
{
    size_t count = waiting_trip_searches(group->members->pdata[0], searches);
    if (group->rivals)
        count = 1;
    for (size_t i = 0; i < count && (group->rivals || group->members->len > 1); i++)
        searches[i] = group_shared_search(group, i);
    return count;
}

/* Picks the cars that the trip's own search would have found, nearest first, skipping those whose
 * slots rivals have reserved. */
static GArray *trip_nearest_cars(const struct waiting_trip *trip, size_t search,
                                 const GPtrArray *cars)
{
    struct search_terms terms[TRIP_SEARCHES_MAX];
    waiting_trip_searches(trip, terms);
    GArray *nearest = g_array_new(false, false, sizeof(struct candidate));
    for (unsigned i = 0; i < cars->len; i++) {
        struct car *car = cars->pdata[i];
        if (car->reserved_slots + waiting_trip_offer_slots(trip) > DRIVER_OFFERS_MAX)
            continue;
        struct candidate found = { car, point_distance_m(car->place.point, trip->pickup.point),
                                   .is_shared = terms[search].joining != PRODUCT_RIDE };
        unsigned place = nearest->len;
        while (place > 0 &&
               found.distance_m < g_array_index(nearest, struct candidate, place - 1).distance_m)
            place--;
        if (place < terms[search].limit && found.distance_m <= terms[search].radius_m &&
            !waiting_trip_excludes(trip, car->id))
            g_array_insert_val(nearest, place, found);
        g_array_set_size(nearest, MIN(nearest->len, terms[search].limit));
    }
    return nearest;
}

/* Each rival in turn reserves its nearest remaining cars, so that the next gets different
 * candidates, and all can be served from short lists. A reservation binds nobody: the match may
 * still give any candidate to any trip. */
static void trip_reserve_cars(const struct waiting_trip *trip, const GArray *nearest)
{
    for (unsigned i = 0; i < nearest->len && i < waiting_trip_offer_count(trip); i++)
        g_array_index(nearest, struct candidate, i).car->reserved_slots +=
            waiting_trip_offer_slots(trip);
}

/* Offers each rival's grab to fewer drivers, or the first few rivals would fill every driver's
 * slots. */
static void trip_limit_grab_size(struct waiting_trip *trip, const struct search_group *group,
                                 size_t car_count)
{
    int64_t share =
        (int64_t)(MIN(car_count * DRIVER_OFFERS_MAX, RIVALS_OFFERS_MAX) / group->rivals);
    trip->dispatch.grab_size = CLAMP(share, 1, trip->dispatch.grab_size);
    trip->has_enough_cars = car_count >= group->rivals;
}

void search_group_add_candidates(const struct search_group *group, size_t search,
                                 const GPtrArray *cars, struct arena *arena)
{
    for (unsigned i = 0; i < group->members->len; i++) {
        struct waiting_trip *trip = group->members->pdata[i];
        g_autoptr(GArray) nearest = trip_nearest_cars(trip, search, cars);
        waiting_trip_add_candidates(trip, (struct list){ nearest->data, nearest->len }, arena);
        if (!group->rivals)
            continue;
        trip_limit_grab_size(trip, group, cars->len);
        trip_reserve_cars(trip, nearest);
    }
}
