/* Remembers verified tokens, because a driver sends the same one every few seconds. */
#pragma once

#include "api/token.h"

struct token_cache *token_cache_new(size_t tokens);
void token_cache_free(struct token_cache *cache);

/* True, with `caller` filled, if this very token was added and has not expired. */
bool token_cache_find(const struct token_cache *cache, const char *token, int64_t now_ms,
                      struct caller *caller);

/* May push out another token, which then only costs a second verification. */
void token_cache_add(struct token_cache *cache, const char *token, const struct caller *caller);
