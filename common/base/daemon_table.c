/* The rows of deploy/daemons.txt as an array. */
#include "base/daemon_table.h"

#include <string.h>

#include "base/assertion.h"

#define ROW(name, schema, uses_redis, connections) \
    { #name "-svc", "flagfall_" #name, schema, uses_redis, DAEMON_PORT_##name, connections },

const struct daemon_row daemon_table[] = { DAEMON_ROWS(ROW){ 0 } };

const struct daemon_row *daemon_row_find(const char *name)
{
    const struct daemon_row *row = daemon_table;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    ASSERT(row->name);
    return row;
}
