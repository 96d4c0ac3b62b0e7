/* The table of daemons, which the build reads from deploy/daemons.txt.
 *
 * For use in initializers, the generated header also has DAEMON_PORT_geo and the like, and
 * DAEMON_ROWS(X), which is X(name, schema, uses_redis, connections) for each row. */
#pragma once

#include <stdbool.h>

#include "base/daemon_rows.h"

struct daemon_row {
    const char *name;   /* "geo-svc" */
    const char *role;   /* "flagfall_geo" */
    const char *schema; /* NULL if it owns no tables */
    bool uses_redis;
    const char *default_port, *default_connections; /* as text, like any setting's default */
};

/* Ends with a zeroed row. */
extern const struct daemon_row daemon_table[];

/* The row of the daemon of that name, which must have one. */
const struct daemon_row *daemon_row_find(const char *name);
