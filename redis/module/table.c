/* Chains the drivers whose hashes share a slot, and hashes with SipHash-1-3. */
#include "table.h"

#include "core/drivers/packing.h"
#include "server.h"

/* Each addition or removal moves this many slots, so a resize ends before the next is due. */
enum { SMALLEST_SHIFT = 27, STEP_SLOTS = TABLE_END >> SMALLEST_SHIFT, SPARSE = 8 };
enum { SCAN_AHEAD = 8 };

static size_t slots_count(struct slots slots)
{
    return slots.chains ? TABLE_END >> slots.shift : 0;
}

static struct slots slots_new(int shift)
{
    return (struct slots){ server.Calloc(TABLE_END >> shift, sizeof(struct driver *)), shift };
}

void table_init(struct table *table)
{
    *table = (struct table){ slots_new(SMALLEST_SHIFT) };
    server.GetRandomBytes((unsigned char *)table->secret, sizeof table->secret);
}

void table_clear(struct table *table)
{
    server.Free(table->slots.chains);
    server.Free(table->resized.chains);
}

size_t table_bytes(const struct table *table)
{
    return (slots_count(table->slots) + slots_count(table->resized)) * sizeof(struct driver *);
}

static inline uint64_t rotated(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void sip_round(uint64_t v[static 4])
{
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotated(v[1], 13) ^ v[0];
    v[3] = rotated(v[3], 16) ^ v[2];
    v[0] = rotated(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotated(v[1], 17) ^ v[2];
    v[3] = rotated(v[3], 21) ^ v[0];
    v[2] = rotated(v[2], 32);
}

static inline void sip_absorb(uint64_t v[static 4], uint64_t word)
{
    v[3] ^= word;
    sip_round(v);
    v[0] ^= word;
}

uint32_t table_hash(const struct table *table, const char *id)
{
    const uint64_t *secret = table->secret;
    uint64_t v[] = { secret[0] ^ 0x736f6d6570736575, secret[1] ^ 0x646f72616e646f6d,
                     secret[0] ^ 0x6c7967656e657261, secret[1] ^ 0x7465646279746573 };
    size_t length = strlen(id);
    for (size_t words = length / 8; words > 0; words--)
        sip_absorb(v, integer_take(&id, 8));
    uint64_t last = (uint64_t)length << 56;
    for (size_t i = 0; i < length % 8; i++)
        last |= (uint64_t)(unsigned char)id[i] << 8 * i;
    sip_absorb(v, last);
    v[2] ^= 0xff;
    for (int i = 0; i < 3; i++)
        sip_round(v);
    return (uint32_t)(v[0] ^ v[1] ^ v[2] ^ v[3]);
}

static const struct slots *slots_with(const struct table *table, uint64_t hash)
{
    return hash < table->moved ? &table->resized : &table->slots;
}

struct driver **table_slot(const struct table *table, uint32_t hash)
{
    const struct slots *slots = slots_with(table, hash);
    return &slots->chains[hash >> slots->shift];
}

struct driver *table_find(const struct table *table, const char *id, uint32_t hash)
{
    struct driver *driver = *table_slot(table, hash);
    while (driver && (driver->hash != hash || strcmp(driver->id, id) != 0))
        driver = driver->next;
    return driver;
}

static void table_link(struct table *table, struct driver *driver)
{
    struct driver **slot = table_slot(table, driver->hash);
    driver->next = *slot;
    *slot = driver;
}

static void table_move_slots(struct table *table)
{
    struct driver **chains = table->slots.chains + (table->moved >> table->slots.shift);
    table->moved += (uint64_t)STEP_SLOTS << table->slots.shift;
    for (int i = 0; i < STEP_SLOTS; i++)
        __builtin_prefetch(chains[i]);
    for (int i = 0; i < STEP_SLOTS; i++)
        for (struct driver *driver = chains[i], *next; driver; driver = next) {
            next = driver->next;
            table_link(table, driver);
        }
    if (table->moved < TABLE_END)
        return;
    server.Free(table->slots.chains);
    table->slots = table->resized;
    table->resized = (struct slots){ 0 };
    table->moved = 0;
}

/* Begins a resize if one is due, and takes the next step of any that is under way. */
static void table_adjust(struct table *table)
{
    size_t size = slots_count(table->slots);
    int shift = table->slots.shift;
    if (!table->resized.chains && table->count > size && shift > 1)
        table->resized = slots_new(shift - 1);
    if (!table->resized.chains && table->count < size / SPARSE && shift < SMALLEST_SHIFT)
        table->resized = slots_new(shift + 1);
    if (table->resized.chains)
        table_move_slots(table);
}

void table_add(struct table *table, struct driver *driver)
{
    table_link(table, driver);
    table->count++;
    table_adjust(table);
}

void table_remove(struct table *table, const struct driver *driver)
{
    struct driver **link = table_slot(table, driver->hash);
    while (*link != driver)
        link = &(*link)->next;
    *link = driver->next;
    table->count--;
    table_adjust(table);
}

struct driver *table_scan(const struct table *table, uint64_t *cursor)
{
    const struct slots *slots = slots_with(table, *cursor);
    uint64_t index = *cursor >> slots->shift;
    *cursor = (index + 1) << slots->shift;
    /* A scan would otherwise wait for memory at every driver. */
    size_t last = slots_count(*slots) - 1;
    driver_fetch(slots->chains[MIN(index + 2 * SCAN_AHEAD, last)]);
    const struct driver *nearer = slots->chains[MIN(index + SCAN_AHEAD, last)];
    if (nearer && index + SCAN_AHEAD < last)
        driver_fetch(nearer->next);
    return slots->chains[index];
}
