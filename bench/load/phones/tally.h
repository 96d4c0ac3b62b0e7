/* What the phones have done and seen. */
#pragma once

#include "client/histogram.h"

extern struct tally {
    int64_t connected; /* now; the other counts are since the start */
    int64_t reports, syncs;
    int64_t trip_fixes; /* that phones on trips have sent, or keep for a backlog */
    int64_t put_off;    /* reports that fell due with no connection, or with a POST unanswered */
    int64_t refusals;   /* of a report or of a link, and answers that a fix was dropped */
    int64_t pushes;
    int64_t full_handshakes, resumed_handshakes, failed_attempts;
    int64_t closed, broken; /* connections that ended with a close frame, and without one */

    /* These start again after each tally_take(). */
    struct latencies lateness; /* from when a report fell due until it was sent */
    struct latencies delay; /* from then until the reply to its POST, or the answer to its sync */
} tally;

/* Notes when a trip's first offer came. */
void tally_add_offer(const char *trip_id);

json_t *tally_take(void);
