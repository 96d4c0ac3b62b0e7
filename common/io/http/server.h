/* The listening socket, and the limit on connections. */
#pragma once

#include "base/settings.h"

extern const struct setting server_settings[];

/* Each exits if it cannot do its part. */
void server_prepare(int64_t port);
void server_listen(void);

/* Tells this copy from every other: its host, address and port. */
const char *server_name(void);

/* Stops accepting, and has every connection close after its reply. */
void server_drain(void);
