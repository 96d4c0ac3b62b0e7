/* What the copies of trip-svc tell each other through Redis: which streams to wake, and which
 * offers are lost. A notice only saves time, so losing one changes no outcome. */
#pragma once

#include "io/redis/redis.h"

/* Subscribes this copy, so that every copy's notices wake its streams. */
void notices_listen(void);

/* From a committed row's notes: wakes the streams of its `steps` and of the trip that was `bid_on`,
 * and dispatch-svc's if a trip wants an offer, and marks its `taken` offers as lost. It does not
 * hold up the request. */
void notices_send_for_commit(json_t *notes);

/* Wakes the streams of the drivers whose `states` these are. */
void notices_send_for_drivers(const json_t *states);

/* The names by which streams wait to be woken. */
#define ROUNDS_TOPIC "rounds"
const char *trip_topic(struct arena *arena, const char *trip_id);
const char *person_topic(struct arena *arena, const char *person_id);

/* Adds to a command the key of an offer's marker, whose value is the driver who lost that offer. */
void redis_lost_offer_key(struct redis_call *call, const char *offer_id);
