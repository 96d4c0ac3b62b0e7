/* Hides who has won an auction. Only operators, the seller and the winner are told, and
 * everybody else sees "someone" as the `winner_id`. In these functions `shown` is an auction or
 * a page of auctions. It may also be a sale, in which there is nothing to hide. */
#pragma once

#include "io/request.h"

/* Whether `shown` has a winner whom the caller may know. */
bool winners_any_visible(const json_t *shown, const struct caller *caller);

/* The JSON text that the caller may see, for g_free(). A NULL caller may know no winner. */
char *winners_hidden_text(const json_t *shown, const struct caller *caller);

struct next reply_hiding_winners(struct request *request, const json_t *shown);
