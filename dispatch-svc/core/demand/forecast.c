/* Deals pickups into lots by where they are, so that each keeps its lot from pass to pass. */
#include "core/demand/forecast.h"

#include "base/geohash.h"

enum { TIER_RATIO = 6, PEER_RANK = 3 };

unsigned forecast_ticket(struct point point)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (unsigned)(geohash_encode(point, GEOHASH_MAX_PRECISION).bits * golden_ratio >> 33);
}

/* Those at one door get consecutive tickets, or they would all be in one lot. */
static unsigned *pickups_tickets(const struct pickup *pickups, size_t count, struct arena *arena)
{
    unsigned *tickets = ARENA_NEW(arena, unsigned, count);
    g_autoptr(GHashTable) issued = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        unsigned first = forecast_ticket(pickups[i].place.point);
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(issued, GUINT_TO_POINTER(first)));
        g_hash_table_insert(issued, GUINT_TO_POINTER(first), GUINT_TO_POINTER(earlier + 1));
        tickets[i] = first + earlier;
    }
    return tickets;
}

static struct tier tier_deal(unsigned lot_count, const struct pickup *pickups,
                             const unsigned *tickets, size_t count, struct arena *arena)
{
    struct vicinity *lots = ARENA_NEW(arena, struct vicinity, lot_count);
    for (size_t i = 0; i < count; i++)
        lots[tickets[i] % lot_count].count++;
    for (unsigned i = 0; i < lot_count; i++)
        lots[i] = (struct vicinity){ ARENA_NEW(arena, struct spot, lots[i].count) };
    for (size_t i = 0; i < count; i++) {
        struct vicinity *lot = &lots[tickets[i] % lot_count];
        lot->spots[lot->count++] = spot_of(pickups[i].place.point, i);
    }
    for (unsigned i = 0; i < lot_count; i++)
        lots[i] = vicinity_of(lots[i].spots, lots[i].count);
    return (struct tier){ lots, lot_count };
}

struct forecast forecast_of(struct list pickups, struct arena *arena)
{
    struct forecast forecast = { pickups.items };
    const unsigned *tickets = pickups_tickets(pickups.items, pickups.count, arena);
    for (unsigned i = 0, lot_count = 1; i < TIERS; i++, lot_count *= TIER_RATIO)
        forecast.tiers[i] = tier_deal(lot_count, pickups.items, tickets, pickups.count, arena);
    return forecast;
}

static bool choices_hold(const struct neighbour *choices, size_t count, size_t item)
{
    while (count > 0 && choices[count - 1].item != item)
        count--;
    return count > 0;
}

size_t forecast_choices(const struct forecast *forecast, struct point point, unsigned ticket,
                        struct neighbour choices[static FORECAST_CHOICES_MAX])
{
    struct spot centre = spot_of(point, 0);
    size_t count = 0;
    for (const struct tier *tier = forecast->tiers; tier < forecast->tiers + TIERS; tier++) {
        struct neighbour found[TIER_CHOICES];
        size_t found_count = vicinity_nearest(tier->lots[ticket % tier->count], centre, INFINITY,
                                              TIER_CHOICES, found);
        for (size_t i = 0; i < found_count; i++)
            if (!choices_hold(choices, count, found[i].item))
                choices[count++] = found[i];
    }
    return count;
}

const struct pickup *forecast_peer(const struct forecast *forecast, const struct pickup *pickup)
{
    struct neighbour found[PEER_RANK + 1];
    size_t count = vicinity_nearest(forecast->tiers[0].lots[0], spot_of(pickup->place.point, 0),
                                    INFINITY, PEER_RANK + 1, found);
    return count > PEER_RANK ? &forecast->pickups[found[PEER_RANK].item] : NULL;
}
