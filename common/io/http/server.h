/* A daemon's plain HTTP port, which nginx and the other daemons call, and the limit on connections.
 */
#pragma once

#include "base/settings.h"

extern const struct setting server_settings[];

/* server_prepare() checks the settings, and server_listen() opens the port. Each exits on a
 * fault. */
void server_prepare(int64_t port);
void server_listen(void);

/* Returns how many clients the limit on open files leaves room for, on all ports together. */
int64_t server_descriptors(void);

/* Counts a client that was turned away at a limit on connections. */
void server_count_refusal(void);

/* Returns a name that no other copy has, made of this one's host, address and port. */
const char *server_name(void);

/* Stops accepting, and has every connection close after its reply. */
void server_drain(void);
