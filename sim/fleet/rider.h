/* Simulated riders and diners, who each get a quote, book it, and follow the trip to its end. */
#pragma once

#include <jansson.h>

#include "api/domain/product.h"
#include "base/point.h"
#include "fleet/merchant.h"

struct journey {
    char rider_id[PERSON_ID_MAX + 1];
    struct point pickup, dropoff;
    int seats;
    enum product product;
    int64_t ride_ms;         /* or 0, to leave it to the driver */
    int64_t cancel_after_ms; /* or 0; a rider who is in the car by then stays there */
    bool stays_away;
    struct order order; /* of a delivery */
};

/* Gone when the callback returns. */
struct ending {
    enum product product;
    const char *refusal;  /* the problem's code, if there was no trip or it cannot be read */
    const json_t *events; /* else its history */
    const json_t *trip;   /* and, unless it is a solo ride, the trip with its promises */
    int64_t first_offer_expires_at_ms; /* or 0, if no simulated driver saw one */
};

void rider_start(const struct journey *journey, void (*done)(const struct ending *ending));

/* What a driver learns at the kerb. NULL if the rider is not a simulated one. */
const struct journey *rider_journey(const char *trip_id);

/* What a courier is told at the door. NULL unless it is a simulated diner's order. */
const char *rider_code(const char *trip_id);

/* Drivers pass on the offers that they see, which the API does not show to riders. */
void rider_note_offer(const json_t *offer);
