/* Computes a caller's share, and counts what each caller holds. */
#include "api/limits/fair_share.h"

#include <glib.h>

/* No share is smaller than this, because an honest app often makes two calls side by side. */
enum { SHARE_MIN = 2 };

struct caller_usage {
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

struct caller_usage *caller_usage_new(void)
{
    struct caller_usage *usage = g_new(struct caller_usage, 1);
    usage->counts = g_hash_table_new_full(caller_key_hash, caller_key_equal, g_free, NULL);
    return usage;
}

int caller_usage_count(struct caller_usage *usage, const struct caller *caller)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(usage->counts, caller));
}

void caller_usage_add(struct caller_usage *usage, const struct caller *caller, int change)
{
    int count = caller_usage_count(usage, caller) + change;
    if (count > 0)
        g_hash_table_insert(usage->counts, g_memdup2(caller, sizeof *caller),
                            GINT_TO_POINTER(count));
    else
        g_hash_table_remove(usage->counts, caller);
}
