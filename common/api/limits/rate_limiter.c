/* The generic cell rate algorithm, which behaves like a token bucket but keeps only one time for
 * each caller. Each request adds `cost_us` of debt, which the passing of time pays off. A request
 * is refused if it would take the debt over `credit_us`. */
#include "api/limits/rate_limiter.h"

enum { SETS = 1 << 12, WAYS = 4 };

struct account {
    uint64_t caller_hash;
    int64_t paid_at_us;
};

struct rate_limiter {
    struct account accounts[SETS][WAYS];
    int64_t cost_us;
    int64_t credit_us;
    uint64_t seed;
};

struct rate_limiter *rate_limiter_new(int64_t per_second, int64_t burst)
{
    struct rate_limiter *limiter = g_new0(struct rate_limiter, 1);
    limiter->cost_us = G_USEC_PER_SEC / per_second;
    limiter->credit_us = limiter->cost_us * burst;
    limiter->seed = (uint64_t)g_random_int() << 32 | g_random_int();
    return limiter;
}

void rate_limiter_free(struct rate_limiter *limiter)
{
    g_free(limiter);
}

static uint64_t caller_hash(const struct caller *caller, uint64_t seed)
{
    uint64_t hash = seed + caller->role;
    for (const char *byte = caller->id; *byte; byte++) {
        hash *= UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29 ^ (unsigned char)*byte;
    }
    return hash * UINT64_C(0x9e3779b97f4a7c15);
}

/* A new caller takes the place of whoever in the set owes least, so those who are being limited are
 * remembered longest. */
static struct account *account_find(struct rate_limiter *limiter, uint64_t hash)
{
    struct account *set = limiter->accounts[(hash >> 40) % SETS];
    struct account *least = set;
    for (struct account *account = set; account < set + WAYS; account++) {
        if (account->caller_hash == hash)
            return account;
        if (account->paid_at_us < least->paid_at_us)
            least = account;
    }
    *least = (struct account){ hash, 0 };
    return least;
}

int64_t rate_limiter_wait_us(struct rate_limiter *limiter, const struct caller *caller,
                             int64_t now_us)
{
    struct account *account = account_find(limiter, caller_hash(caller, limiter->seed));
    int64_t paid_at_us = MAX(account->paid_at_us, now_us) + limiter->cost_us;
    if (paid_at_us - now_us > limiter->credit_us)
        return paid_at_us - now_us - limiter->credit_us;
    account->paid_at_us = paid_at_us;
    return 0;
}
