/* A set-associative cache, like a processor's: a token can only be in one set of four entries. So
 * its size is fixed, and it never pauses to grow or to sweep. */
#include "api/token_cache.h"

enum { WAYS = 4, TOKEN_MAX = 1024 };

struct entry {
    int64_t expires_at_ms;
    uint16_t length;
    uint8_t role;
    char text[]; /* the token, then the caller's id */
};

/* A set fills one cache line. Comparing tags first avoids loading entries that cannot match. */
struct set {
    uint64_t tags[WAYS];
    struct entry *entries[WAYS];
};

struct token_cache {
    size_t set_count;
    struct set *sets;
};

/* A token ends with its signature, so its last bytes already serve as a hash. */
static uint64_t token_tag(const char *token, size_t length)
{
    uint64_t tail = 0;
    memcpy(&tail, token + length - sizeof tail, sizeof tail);
    return tail * UINT64_C(0x9e3779b97f4a7c15);
}

static struct set *set_for(const struct token_cache *cache, uint64_t tag)
{
    return &cache->sets[(tag >> 32) * cache->set_count >> 32];
}

/* Takes constant time, so that timing does not reveal a token. The compiler can vectorise it. */
static bool texts_equal(const char *one, const char *other, size_t length)
{
    unsigned char difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= one[i] ^ other[i];
    return difference == 0;
}

struct token_cache *token_cache_new(size_t tokens)
{
    struct token_cache *cache = g_new(struct token_cache, 1);
    cache->set_count = (tokens + WAYS - 1) / WAYS;
    cache->sets = g_new0(struct set, cache->set_count);
    return cache;
}

void token_cache_free(struct token_cache *cache)
{
    for (size_t i = 0; i < cache->set_count; i++)
        for (size_t way = 0; way < WAYS; way++)
            g_free(cache->sets[i].entries[way]);
    g_free(cache->sets);
    g_free(cache);
}

bool token_cache_find(const struct token_cache *cache, const char *token, int64_t now_ms,
                      struct caller *caller)
{
    size_t length = strlen(token);
    if (length < sizeof(uint64_t))
        return false;
    uint64_t tag = token_tag(token, length);
    const struct set *set = set_for(cache, tag);
    for (size_t way = 0; way < WAYS; way++) {
        const struct entry *entry = set->entries[way];
        if (set->tags[way] != tag || !entry || entry->length != length ||
            !texts_equal(entry->text, token, length))
            continue;
        caller->expires_at_ms = entry->expires_at_ms;
        caller->role = entry->role;
        g_strlcpy(caller->id, entry->text + length, sizeof caller->id);
        return now_ms < entry->expires_at_ms;
    }
    return false;
}

/* Picks the entry to replace: an empty one, or else the token that expires first. */
static size_t set_victim(const struct set *set)
{
    size_t victim = 0;
    for (size_t way = 0; way < WAYS; way++) {
        if (!set->entries[way])
            return way;
        if (set->entries[way]->expires_at_ms < set->entries[victim]->expires_at_ms)
            victim = way;
    }
    return victim;
}

void token_cache_add(struct token_cache *cache, const char *token, const struct caller *caller)
{
    size_t length = strlen(token);
    if (length > TOKEN_MAX)
        return;
    struct entry *entry = g_malloc(sizeof *entry + length + strlen(caller->id) + 1);
    entry->expires_at_ms = caller->expires_at_ms;
    entry->length = length;
    entry->role = caller->role;
    stpcpy(stpcpy(entry->text, token), caller->id);

    uint64_t tag = token_tag(token, length);
    struct set *set = set_for(cache, tag);
    size_t way = set_victim(set);
    g_free(set->entries[way]);
    set->entries[way] = entry;
    set->tags[way] = tag;
}
