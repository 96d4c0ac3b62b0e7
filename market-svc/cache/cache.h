/* The cache of the sales, auctions and list pages that riders browse. It has two levels: this
 * process keeps an entry for a moment, and Redis keeps it a little longer for all processes.
 *
 * An entry is always a whole item or page, never a counter. So neither losing an entry nor
 * applying a change twice can make it wrong for longer than it lives. */
#pragma once

#include "io/request.h"

enum item_kind { ITEM_SALE, ITEM_AUCTION };

void cache_start(void);

/* The key of an item's entry, for g_free(). A page's key is the target of its request. */
char *cache_item_key(enum item_kind kind, const char *id);

/* Replies with the entry of this key. If neither level has it, it is read with the SQL function
 * that the request's route names. */
struct next cache_serve(struct request *request, const char *key);

/* Replaces the entries of a sale or auction that has just been written, unless they are newer. */
void cache_put(json_t *item);

/* This process's entry for an item that a crowd is writing to, by which hopeless orders and bids
 * can be refused without a query; or NULL. It is always NULL for a request with an
 * Idempotency-Key, which may be the retry of one that succeeded. */
const json_t *cache_item_for_shedding(const struct request *request, enum item_kind kind,
                                      const char *id);
