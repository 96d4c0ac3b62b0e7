/* Predicts that the next riders will turn up where the recent ones did, and picks the few pickups
 * that each car should consider, so that rebalancing need not try every car against every
 * pickup. */
#pragma once

#include "base/kd_tree.h"
#include "core/demand/snapshot.h"

/* Each tier splits all the pickups into more samples than the tier before. A car looks at the
 * nearest few in one sample of each tier. So it sees everything close by, and an ever thinner
 * selection further off. */
enum { TIERS = 4, TIER_CHOICES = 12, FORECAST_CHOICES_MAX = TIERS * TIER_CHOICES };

struct forecast {
    const struct pickup *pickups;
    struct tier {
        struct kd_tree *samples;
        unsigned count;
    } tiers[TIERS];
};

struct forecast forecast_build(struct list pickups, struct arena *arena);

/* Fills `choices` with the indices of the pickups that a car at this point should consider, each
 * once, and returns their number. The same key always looks into the same samples. */
size_t forecast_choices(const struct forecast *forecast, struct point point, unsigned sample_key,
                        struct neighbour choices[static FORECAST_CHOICES_MAX]);

/* Returns the third nearest other pickup, or NULL. Its distance says how far from this pickup the
 * next rider may well turn up. */
const struct pickup *forecast_peer(const struct forecast *forecast, const struct pickup *pickup);

/* Makes a sample key from a position, for something that has no id to hash. */
unsigned forecast_sample_key(struct point point);
