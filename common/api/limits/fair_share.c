/* The size of a caller's share, and the count of what each holds. */
#include "api/limits/fair_share.h"

#include <glib.h>

/* An app may well make two calls side by side. */
enum { SHARE_MIN = 2 };

struct holdings {
    GHashTable *counts;
};

/* An operator's token often stands for a whole call centre, and so gets twice as much. */
int fair_share(const struct caller *caller, int total)
{
    if (caller->role == ROLE_NONE || caller->role == ROLE_SERVICE)
        return total;
    return MAX(SHARE_MIN, total / (caller->role == ROLE_OPERATOR ? 2 : 4));
}

unsigned caller_key_hash(const void *caller)
{
    return g_str_hash(((const struct caller *)caller)->id);
}

int caller_key_equal(const void *one, const void *other)
{
    const struct caller *first = one, *second = other;
    return first->role == second->role && strcmp(first->id, second->id) == 0;
}

struct holdings *holdings_new(void)
{
    struct holdings *holdings = g_new(struct holdings, 1);
    holdings->counts = g_hash_table_new_full(caller_key_hash, caller_key_equal, g_free, NULL);
    return holdings;
}

int holdings_count(struct holdings *holdings, const struct caller *caller)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(holdings->counts, caller));
}

void holdings_add(struct holdings *holdings, const struct caller *caller, int change)
{
    int count = holdings_count(holdings, caller) + change;
    if (count > 0)
        g_hash_table_insert(holdings->counts, g_memdup2(caller, sizeof *caller),
                            GINT_TO_POINTER(count));
    else
        g_hash_table_remove(holdings->counts, caller);
}
