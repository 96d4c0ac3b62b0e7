/* Keeps a bounded table for each kind of phone, and forgets first the phones that have been silent
 * for longest. A phone whose clock is right has no entry. */
#include "reports/phone_clocks.h"

#include <glib.h>
#include <string.h>

#include "base/clock.h"

enum { CLOCKS_MAX = 500000, FORGET_AFTER_MS = 6 * 3600 * 1000 };

struct entry {
    GList link;
    struct phone_clock clock;
    int64_t heard_ms;
    char driver[];
};

static struct table {
    GHashTable *by_driver;
    GQueue by_age;
} tables[PHONE_KINDS];

static struct entry *entry_find(const struct table *table, const char *driver)
{
    return table->by_age.length > 0 ? g_hash_table_lookup(table->by_driver, driver) : NULL;
}

static void entry_forget(struct table *table, struct entry *entry)
{
    g_queue_unlink(&table->by_age, &entry->link);
    g_hash_table_remove(table->by_driver, entry->driver);
}

static void entry_add(struct table *table, const char *driver, const struct phone_clock *clock)
{
    if (!table->by_driver)
        table->by_driver = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct entry *entry = g_malloc(sizeof *entry + strlen(driver) + 1);
    *entry = (struct entry){ { entry }, *clock, clock_steady_ms() };
    stpcpy(entry->driver, driver);
    g_hash_table_insert(table->by_driver, entry->driver, entry);
    g_queue_push_tail_link(&table->by_age, &entry->link);
}

struct phone_clock phone_clock_recall(const char *driver, enum phone phone)
{
    const struct entry *entry = entry_find(&tables[phone], driver);
    return entry ? entry->clock : (struct phone_clock){ 0 };
}

void phone_clock_keep(const char *driver, enum phone phone, const struct phone_clock *clock)
{
    struct table *table = &tables[phone];
    struct entry *entry = entry_find(table, driver);
    if (entry)
        entry_forget(table, entry);
    if (!phone_clock_is_right(clock))
        entry_add(table, driver, clock);
    entry = g_queue_peek_head(&table->by_age);
    if (entry && (table->by_age.length > CLOCKS_MAX ||
                  entry->heard_ms < clock_steady_ms() - FORGET_AFTER_MS))
        entry_forget(table, entry);
}
