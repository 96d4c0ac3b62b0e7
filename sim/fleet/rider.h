/* Simulated riders and delivery customers. Each gets a quote, books it, and follows the trip to its
 * end. */
#pragma once

#include <jansson.h>

#include "api/domain/product.h"
#include "base/point.h"
#include "fleet/merchant.h"

/* What one rider will book, and how they will behave. */
struct booking_plan {
    char rider_id[PERSON_ID_MAX + 1];
    struct point pickup, dropoff;
    int seats;
    enum product product;
    int64_t ride_ms;         /* how long the ride takes, or 0 to leave that to the driver */
    int64_t cancel_after_ms; /* 0 for never; a rider who is in the car by then stays there */
    bool stays_away;
    struct order order; /* of a delivery */
};

/* What became of a booking. It is valid only during the callback. */
struct trip_result {
    enum product product;
    const char *refusal;  /* the problem's code, if there was no trip or it cannot be read */
    const json_t *events; /* otherwise, the trip's history */
    const json_t *trip;   /* and the trip, with its fare and promises */
    int64_t first_offer_expires_at_ms; /* or 0, if no simulated driver saw one */
};

void rider_start(const struct booking_plan *plan, void (*done)(const struct trip_result *result));

/* Tells a simulated driver how this trip's rider will behave. Returns NULL for a real rider. */
const struct booking_plan *rider_plan(const char *trip_id);

/* Returns the hand-over code that the courier is told at the door, or NULL unless this is a
 * simulated order. */
const char *rider_code(const char *trip_id);

/* Drivers pass on the offers that they see, which the API does not show to riders. */
void rider_note_offer(const json_t *offer);
