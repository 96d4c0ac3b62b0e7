/* Hides winners in C. SQL cannot do it, because the cache and the streams share one query's
 * result among all riders. */
#include "cache/winners.h"

static json_t *shown_auction(const json_t *shown, size_t index)
{
    const json_t *page = json_object_get(shown, "auctions");
    if (page)
        return json_array_get(page, index);
    return index == 0 ? (json_t *)shown : NULL;
}

static bool winner_is_known_to(const json_t *auction, const struct caller *caller)
{
    if (!caller)
        return false;
    const char *party = caller->role == ROLE_MERCHANT ? "merchant_id" : "winner_id";
    return caller->role == ROLE_OPERATOR ||
           g_strcmp0(json_get_text(auction, party), caller->id) == 0;
}

bool winners_any_visible(const json_t *shown, const struct caller *caller)
{
    const json_t *auction = NULL;
    for (size_t i = 0; (auction = shown_auction(shown, i)); i++)
        if (json_get_text(auction, "winner_id") && winner_is_known_to(auction, caller))
            return true;
    return false;
}

char *winners_hidden_text(const json_t *shown, const struct caller *caller)
{
    json_auto_t *copy = json_deep_copy(shown);
    json_t *auction = NULL;
    for (size_t i = 0; (auction = shown_auction(copy, i)); i++)
        if (json_get_text(auction, "winner_id") && !winner_is_known_to(auction, caller))
            json_object_set_new(auction, "winner_id", json_string("someone"));
    return json_text(copy);
}

struct next reply_hiding_winners(struct request *request, const json_t *shown)
{
    g_autofree char *text = winners_hidden_text(shown, &request->caller);
    return reply_json_text(request, 200, text);
}
