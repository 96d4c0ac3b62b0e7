/* The connections to the driver port that no driver has vouched for yet.
 *
 * Phones share addresses, behind carriers and balancers, so no limit goes by address. Instead there
 * is room for only so many strangers, and the one that has been there longest gives way. */
#pragma once

#include "api/token.h"
#include "io/sockets/client_socket.h"

/* Whether a connection is a stranger's, or else whose it is. */
struct standing {
    GList among_strangers;
    int64_t since_ms;
    struct caller driver; /* has no role while it is a stranger's */
};

struct standing *standing_new(struct client_socket *client);
void standing_free(struct standing *standing);

/* Makes the connection the caller's, if that is a driver who does not have too many already.
 * Returns whether it did. */
bool standing_claim(struct standing *standing, const struct caller *caller);

size_t strangers_count(void);
bool strangers_are_too_many(void);

/* Drops the oldest stranger, unless it has not had time to say who it is. Returns whether it did.
 */
bool strangers_drop_oldest(void);
