/* The riders to come, taken to be like those who came, and which of them a car should consider. */
#pragma once

#include "core/demand/spread.h"
#include "core/demand/vicinity.h"

/* Each tier deals all the pickups into more lots than the last. A car looks at the nearest few in
 * one lot of each, so it sees everything close by, and an ever thinner sample farther off. */
enum { TIERS = 4, TIER_CHOICES = 12, FORECAST_CHOICES_MAX = TIERS * TIER_CHOICES };

struct forecast {
    const struct pickup *pickups;
    struct tier {
        struct vicinity *lots;
        unsigned count;
    } tiers[TIERS];
};

struct forecast forecast_of(struct list pickups, struct arena *arena);

/* Pickups by their index, none twice. The same ticket looks into the same lots every time. */
size_t forecast_choices(const struct forecast *forecast, struct point point, unsigned ticket,
                        struct neighbour choices[static FORECAST_CHOICES_MAX]);

/* The third nearest other pickup, or NULL. The next rider may as well turn up that far away. */
const struct pickup *forecast_peer(const struct forecast *forecast, const struct pickup *pickup);

/* For something that has a place and no name. */
unsigned forecast_ticket(struct point point);
