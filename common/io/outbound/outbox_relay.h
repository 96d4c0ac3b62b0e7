/* Delivers an outbox to another daemon, at least once. An outbox is a table of messages, each
 * written in the same transaction as the change that it reports. The relay claims some rows, posts
 * them, and then deletes them. */
#pragma once

#include "io/outbound/peer.h"
#include "io/process/job.h"

struct outbox_relay {
    /* The SQL function that claims rows. It returns the body to post, with `ids` and `more` in its
     * notes, or not_found if the outbox is empty. */
    const char *claim;
    /* The other daemon's route, to which that body is posted. */
    const char *path;
    /* The SQL function that deletes the delivered rows. It is given those notes. */
    const char *clear;
    /* If set, this sees each body before it is posted. */
    void (*on_claimed)(const json_t *body);

    struct job job;
    struct peer *peer;
    size_t last_batch;
};

void outbox_relay_start(struct outbox_relay *relay, struct peer *peer);

/* Says that rows have been added, so that they need not wait for the next poll. */
void outbox_relay_wake(struct outbox_relay *relay);
