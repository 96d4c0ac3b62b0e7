/* Simulated merchants, who look at each order and then confirm or refuse it. */
#pragma once

#include <jansson.h>

#include "api/token.h"

struct order {
    char merchant_id[PERSON_ID_MAX + 1];
    size_t number;
    bool refused;
    int64_t answer_ms;   /* after the booking */
    int64_t ready_at_ms; /* on the wall clock */
};

/* As a ride request carries it. */
json_t *order_json(const struct order *order);

/* The shop tells its merchant of a booking. The order is copied. */
void merchant_ring(const struct order *order, const char *trip_id);
