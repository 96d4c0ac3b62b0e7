/* Reads a trip's events. Times are Unix milliseconds on the service's clock, or 0 for none. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

int64_t json_time_ms(const json_t *object, const char *key);
bool event_is(const json_t *event, const char *key, const char *value);

/* Returns when the trip last took this status. The last time counts, because a driver who accepted
 * and then gave the trip up did not end the rider's wait. */
int64_t events_last_ms(const json_t *events, const char *status);
int64_t events_first_ms(const json_t *events);
