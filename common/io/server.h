/* The listening socket, and the limit on connections. */
#pragma once

#include "base/settings.h"

extern const struct setting server_settings[];

/* Exits if it cannot listen. */
void server_start(int64_t port);

/* Tells this copy from every other: its host, address and port. */
const char *server_name(void);

/* Stops accepting, and has every connection close after its reply. */
void server_drain(void);
