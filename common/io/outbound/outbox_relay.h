/* Delivers an outbox to another daemon, at least once: claim rows, post them, clear them. */
#pragma once

#include "io/outbound/peer.h"
#include "io/process/job.h"

struct outbox_relay {
    /* Returns what to post, with `ids` and `more` in its notes; or not_found. */
    const char *claim;
    const char *path;
    const char *clear; /* takes those notes */
    void (*on_claimed)(const json_t *body);

    struct job job;
    struct peer *peer;
    size_t last_batch;
};

void outbox_relay_start(struct outbox_relay *relay, struct peer *peer);

/* There is news in the outbox. */
void outbox_relay_wake(struct outbox_relay *relay);
