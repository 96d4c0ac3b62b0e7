/* Hashes ids with FNV-1a, and a last step that spreads those which differ only at their ends. */
#include "core/drivers/filter.h"

/* A false match makes a new driver's first report wait for trip-svc. With 200,000 drivers in the
 * filter, that happens to one in ten. */
enum { FILTER_BITS = 1 << 20 };

int64_t filter_bit(const char *driver, int which)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *driver; driver++)
        hash = (hash ^ (unsigned char)*driver) * UINT64_C(0x100000001b3);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return 1 + (uint32_t)(hash >> 32 * which) % (FILTER_BITS - 1);
}
