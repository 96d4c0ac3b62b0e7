/* Who won an auction is told only to operators, the seller and the winner. Everybody else is shown
 * "someone" as its `winner_id`. Each of these takes an auction or a page of them, and finds nothing
 * to do in a sale. */
#pragma once

#include "api/json.h"
#include "api/token.h"

/* Whether the caller may know any of the winners. */
bool winners_concern(const json_t *shown, const struct caller *caller);

/* The text for g_free() that the caller is shown. With a NULL caller, it is that for a stranger. */
char *winners_hidden_text(const json_t *shown, const struct caller *caller);
