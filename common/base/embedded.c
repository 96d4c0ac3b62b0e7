/* Finds a file in a table of embedded files. */
#include "base/embedded.h"

#include "base/assertion.h"

const struct embedded *embedded_find(const struct embedded *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    ASSERT(table->name);
    return table;
}
