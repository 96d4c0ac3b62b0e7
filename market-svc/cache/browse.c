/* Sends riders to the cache, and everybody else to PostgreSQL. */
#include "cache/browse.h"

#include "cache/cache.h"
#include "cache/winners.h"
#include "fields.h"
#include "io/http/router.h"
#include "io/postgres/command.h"

void item_entity_tag_add(struct request *request, const struct row *row)
{
    const json_t *item = row->problem ? NULL : row_json(request, row);
    /* Sales and auctions have a title, and pages, orders and payments do not. */
    if (json_object_get(item, "title"))
        request_add_entity_tag(request, json_get_integer(item, "version"));
}

/* An item's key is built from its id, so that however the request spells its target, it finds
 * the entry that writes replace. */
static char *request_cache_key(const struct request *request)
{
    if (request->route->schema != &id_schema)
        return g_strdup(request->http.head->str);
    return cache_item_key(g_str_has_prefix(request->route->path, "/v1/sales") ? ITEM_SALE
                                                                              : ITEM_AUCTION,
                          ((const struct id_input *)request->input)->id);
}

static struct next browse_on_row(struct request *request, const struct row *row)
{
    item_entity_tag_add(request, row);
    return row->problem ? reply_row(request, row)
                        : reply_hiding_winners(request, row_json(request, row));
}

/* Operators and merchants bypass the cache: they are few, they are shown more, and they must see
 * their own changes at once. */
struct next sql_browse(struct request *request, const void *input)
{
    if (request->caller.role != ROLE_RIDER)
        return await_pg(request, request->route->variant, command_of(request), browse_on_row);
    g_autofree char *key = request_cache_key(request);
    return cache_serve(request, key);
}
