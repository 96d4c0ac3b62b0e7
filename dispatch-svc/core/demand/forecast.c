/* Splits pickups into samples by a hash of their position, so that each stays in its sample from
 * one pass to the next, and the advice stays steady. */
#include "core/demand/forecast.h"

#include "base/geohash.h"

enum { TIER_RATIO = 6, PEER_RANK = 3 };

unsigned forecast_sample_key(struct point point)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (unsigned)(geohash_encode(point, GEOHASH_MAX_PRECISION).bits * golden_ratio >> 33);
}

/* Pickups at the very same position get consecutive keys, or they would all fall in one sample. */
static unsigned *pickups_sample_keys(const struct pickup *pickups, size_t count,
                                     struct arena *arena)
{
    unsigned *sample_keys = ARENA_NEW(arena, unsigned, count);
    g_autoptr(GHashTable) issued = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        unsigned first = forecast_sample_key(pickups[i].place.point);
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(issued, GUINT_TO_POINTER(first)));
        g_hash_table_insert(issued, GUINT_TO_POINTER(first), GUINT_TO_POINTER(earlier + 1));
        sample_keys[i] = first + earlier;
    }
    return sample_keys;
}

static struct tier tier_build(unsigned sample_count, const struct pickup *pickups,
                              const unsigned *sample_keys, size_t count, struct arena *arena)
{
    struct kd_tree *samples = ARENA_NEW(arena, struct kd_tree, sample_count);
    for (size_t i = 0; i < count; i++)
        samples[sample_keys[i] % sample_count].count++;
    for (unsigned i = 0; i < sample_count; i++)
        samples[i] = (struct kd_tree){ ARENA_NEW(arena, struct kd_point, samples[i].count) };
    for (size_t i = 0; i < count; i++) {
        struct kd_tree *sample = &samples[sample_keys[i] % sample_count];
        sample->points[sample->count++] = kd_point_at(pickups[i].place.point, i);
    }
    for (unsigned i = 0; i < sample_count; i++)
        samples[i] = kd_tree_build(samples[i].points, samples[i].count);
    return (struct tier){ samples, sample_count };
}

struct forecast forecast_build(struct list pickups, struct arena *arena)
{
    struct forecast forecast = { pickups.items };
    const unsigned *sample_keys = pickups_sample_keys(pickups.items, pickups.count, arena);
    for (unsigned i = 0, sample_count = 1; i < TIERS; i++, sample_count *= TIER_RATIO)
        forecast.tiers[i] =
            tier_build(sample_count, pickups.items, sample_keys, pickups.count, arena);
    return forecast;
}

static bool choices_hold(const struct neighbour *choices, size_t count, size_t item)
{
    while (count > 0 && choices[count - 1].item != item)
        count--;
    return count > 0;
}

size_t forecast_choices(const struct forecast *forecast, struct point point, unsigned sample_key,
                        struct neighbour choices[static FORECAST_CHOICES_MAX])
{
    struct kd_point centre = kd_point_at(point, 0);
    size_t count = 0;
    for (const struct tier *tier = forecast->tiers; tier < forecast->tiers + TIERS; tier++) {
        struct neighbour found[TIER_CHOICES];
        size_t found_count = kd_tree_nearest(tier->samples[sample_key % tier->count], centre,
                                             INFINITY, TIER_CHOICES, found);
        for (size_t i = 0; i < found_count; i++)
            if (!choices_hold(choices, count, found[i].item))
                choices[count++] = found[i];
    }
    return count;
}

const struct pickup *forecast_peer(const struct forecast *forecast, const struct pickup *pickup)
{
    struct neighbour found[PEER_RANK + 1];
    size_t count =
        kd_tree_nearest(forecast->tiers[0].samples[0], kd_point_at(pickup->place.point, 0),
                        INFINITY, PEER_RANK + 1, found);
    return count > PEER_RANK ? &forecast->pickups[found[PEER_RANK].item] : NULL;
}
