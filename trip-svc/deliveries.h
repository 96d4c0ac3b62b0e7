/* Events on their way to webhooks and Kafka. */
#pragma once

#include "api/json.h"

/* Both are gone when the sender returns. */
struct delivery {
    const json_t *sink;  /* {url, secret} */
    const json_t *event; /* {event_id, subject_id, type, payload} */
};

void deliveries_start(void);

/* There may be new events. */
void deliveries_wake(void);

/* Each attempt ends in this, once. `error` is NULL for an event that was taken. */
struct attempt;
void attempt_end(struct attempt *attempt, const char *error, bool is_gone);

void webhooks_start(void);
void webhook_send(struct delivery delivery, struct attempt *attempt);
