/* Remembers verified tokens, because a driver sends the same one every few seconds. */
#pragma once

#include "api/token.h"

struct token_cache *token_cache_new(size_t tokens);
void token_cache_free(struct token_cache *cache);

/* Returns true, and fills `caller`, if this exact token was added and has not expired. */
bool token_cache_find(const struct token_cache *cache, const char *token, int64_t now_ms,
                      struct caller *caller);

/* Adding may evict another token, which then only has to be verified again. */
void token_cache_add(struct token_cache *cache, const char *token, const struct caller *caller);
