/* The Redis module's commands and its loader. The input is commands separated by ";", of words
 * separated by spaces, in which %XX is any byte. Three commands are not the module's own:
 *
 *   load CHUNK...           gives the loader these chunks, and puts what it makes under the key "a"
 *   crowd KEY COUNT SPREAD  adds many available drivers, so that tables and buckets fill
 *   move KEY COUNT SPREAD   reports new fixes for them
 *
 * Whatever is run, the buckets agree with the records, and a replica, a reloaded save and a
 * rewritten append-only file all hold what the primary does. */
#include "fuzz.h"
#include "module_host.h"

enum { ENCODING = 1, CROWDS_MAX = 4, CROWD_MAX = 128 };

static void word_add(GPtrArray *words, const void *bytes, size_t length)
{
    g_ptr_array_add(words, g_bytes_new(bytes, length));
}

static GPtrArray *words_of(const char *first)
{
    GPtrArray *words = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (first)
        word_add(words, first, strlen(first));
    return words;
}

static GPtrArray *command_take(struct bytes *input)
{
    GPtrArray *words = words_of(NULL);
    g_autoptr(GString) word = g_string_new("");
    for (char next = 0; next != ';';) {
        next = bytes_left(*input) ? *input->at++ : ';';
        if (next == ' ' || next == ';') {
            word_add(words, word->str, word->len);
            g_string_truncate(word, 0);
        } else if (next == '%' && bytes_left(*input) >= 2) {
            g_string_append_c(word, (char)(16 * g_ascii_xdigit_value(input->at[0]) +
                                           g_ascii_xdigit_value(input->at[1])));
            input->at += 2;
        } else {
            g_string_append_c(word, next);
        }
    }
    return words;
}

static bool word_is(GBytes *word, const char *text)
{
    g_autoptr(GBytes) other = g_bytes_new_static(text, strlen(text));
    return g_bytes_equal(word, other);
}

static int word_byte(GBytes *word)
{
    return g_bytes_get_size(word) ? *(const uint8_t *)g_bytes_get_data(word, NULL) : 0;
}

/* Both commands name the same drivers, so one can move those whom the other has added. */
static void crowd_send(GBytes *key, bool moves, int count, int spread)
{
    static char packed[BATCH_HEAD_SIZE + CROWD_MAX * REPORT_SIZE_MAX];
    char *end = moves ? batch_head_put(packed, FUZZ_NOW_MS) : packed;
    for (int i = 0; i < count; i++) {
        char id[] = { (char)('a' + i / 16), (char)('a' + i % 16), '\0' }, record[RECORD_SIZE];
        double reach = ldexp(1, -spread % 24);
        struct fix fix = { FUZZ_NOW_MS, FUZZ_NOW_MS + i, { reach * sin(i), reach * cos(i * i) } };
        fix_pack(&fix, record);
        state_pack(&default_state, record + FIX_SIZE);
        end = moves ? report_put(end, &fix, id)
                    : saved_driver_put(end, &(struct saved_driver){ record, id, "" });
    }
    g_autoptr(GPtrArray) words = words_of(moves ? "report" : "restore");
    g_ptr_array_add(words, g_bytes_ref(key));
    word_add(words, packed, end - packed);
    host_run(&primary, words);
}

static void chunks_load(const GPtrArray *chunks)
{
    ASSERT(!host_load(chunks, ENCODING + 1));
    struct area *area = host_load(chunks, ENCODING);
    if (!area)
        return;
    g_clear_pointer(&primary.areas[0], area_free);
    g_clear_pointer(&replica.areas[0], area_free);
    primary.areas[0] = area;
    replica.areas[0] = host_load(chunks, ENCODING);
}

#define FOR_EACH_DRIVER(driver, area)                                                       \
    for (uint64_t cursor = 0; cursor < TABLE_END;)                                          \
        for (const struct driver *(driver) = table_scan(&(area)->table, &cursor); (driver); \
             (driver) = (driver)->next)

/* A search from one driver's place finds what it would if it were shown everybody. */
static void check_search(const struct area *area, const struct driver *from)
{
    struct search_terms terms = { point_unpacked(fix_packed_point(from->record)), 20000, 5,
                                  .blurred = from->id[0] % 2 };
    struct found found[2][5];
    struct search search, brute;
    search_begin(&search, &terms, 1, found[0]);
    search_begin(&brute, &terms, 1, found[1]);
    buckets_search(&area->buckets, &search);
    FOR_EACH_DRIVER(driver, area)
    search_consider(&brute, driver->id, driver->record);
    ASSERT(search_end(&search) == search_end(&brute));
    for (size_t i = 0; i < search.count; i++)
        ASSERT(found[0][i].id == found[1][i].id);
}

static void check_buckets(const struct area *area)
{
    size_t count = 0, available = 0;
    FOR_EACH_DRIVER(driver, area)
    {
        struct record record;
        record_unpack(driver->record, RECORD_SIZE, &record);
        ASSERT(!driver->bucket == !(record.state.flags & DRIVER_AVAILABLE));
        ASSERT(!driver->bucket || driver->bucket->members[driver->place].driver == driver);
        available += driver->bucket != NULL;
        if (count++ % 100 == 0)
            check_search(area, driver);
    }
    ASSERT(count > 0 && count == area->table.count);
    ASSERT(available == (area->buckets.world ? area->buckets.world->count : 0));
}

static void check_same(const struct area *area, const struct area *copy)
{
    ASSERT(copy && copy->table.count == area->table.count);
    ASSERT(copy->driver_bytes == area->driver_bytes);
    FOR_EACH_DRIVER(driver, area)
    {
        const struct driver *twin = area_find(copy, driver->id);
        ASSERT(twin && memcmp(twin->record, driver->record, RECORD_SIZE) == 0);
        ASSERT(g_strcmp0(twin->work, driver->work) == 0 && !twin->bucket == !driver->bucket);
    }
}

static void check_key(int key)
{
    struct area *area = primary.areas[key];
    ASSERT(!area == !replica.areas[key]);
    if (!area)
        return;
    check_buckets(area);
    check_same(area, replica.areas[key]);

    g_autoptr(GPtrArray) chunks = host_save(area);
    struct host other = { { host_load(chunks, ENCODING) } };
    check_same(area, other.areas[0]);
    host_clear(&other);
    host_rewrite(&primary, key, &other);
    check_same(area, other.areas[key]);
    host_clear(&other);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    host_start();
    struct bytes input = { (const char *)bytes, (const char *)bytes + size };
    for (int crowds = 0; bytes_left(input);) {
        g_autoptr(GPtrArray) words = command_take(&input);
        bool moves = word_is(words->pdata[0], "move");
        if (word_is(words->pdata[0], "load")) {
            g_ptr_array_remove_index(words, 0);
            chunks_load(words);
        } else if ((moves || word_is(words->pdata[0], "crowd")) && words->len == 4 &&
                   crowds++ < CROWDS_MAX) {
            crowd_send(words->pdata[1], moves, word_byte(words->pdata[2]) % CROWD_MAX,
                       word_byte(words->pdata[3]));
        } else {
            host_run(&primary, words);
        }
    }
    for (int key = 0; key < HOST_KEYS; key++)
        check_key(key);
    host_clear(&primary);
    host_clear(&replica);
    return 0;
}
