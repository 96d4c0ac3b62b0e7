/* Sends one event to one webhook. */
#pragma once

#include "api/json.h"

extern const char *webhook_networks;

/* Both are gone when webhook_send() returns. */
struct delivery {
    const json_t *sink;  /* {url, secret} */
    const json_t *event; /* {event_id, subject_id, type, payload} */
};

/* `error` is NULL for an event that was taken. `is_gone` means that the receiver wants no more. */
typedef void (*webhook_done)(void *context, const char *error, bool is_gone);

void webhooks_start(void);

/* Calls `done` later, exactly once. */
void webhook_send(struct delivery delivery, webhook_done done, void *context);
