/* Reads a trip's events. Times are Unix milliseconds on the service's clock, or 0 for none. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

int64_t member_time_ms(const json_t *object, const char *key);
bool event_is(const json_t *event, const char *key, const char *value);

/* The last time that the trip took this status, because a driver who gave it up did not end the
 * wait. */
int64_t history_last_ms(const json_t *events, const char *status);
int64_t history_first_ms(const json_t *events);
