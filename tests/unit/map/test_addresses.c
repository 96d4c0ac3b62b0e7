/* Tests how text is cut into words, that typos are found as a plain edit distance would find them,
 * and that search keeps its promises on a random town. */
#include "unit.h"

#include "core/addresses/house_numbers.h"
#include "core/addresses/vocabulary.h"
#include "roads/layers/layer.h"

enum { SEED = 11, ROUNDS = 300, STREETS = 60, HOUSES_PER_STREET = 8, LETTERS_MAX = 6 };

static char *words_spelled(const char *text)
{
    struct words words;
    words_read(&words, text);
    GString *spelled = g_string_new("");
    for (size_t i = 0; i < words.count; i++)
        g_string_append_printf(spelled, "%s%s", i ? " " : "", words.items[i].text);
    return g_string_free(spelled, false);
}

static void text_is_folded_and_cut(void **state)
{
    static const char *const cases[][2] = {
        { "234 W. 35th St", "234 w 35 st" },
        { "Forty-Second Street", "42 street" },
        { "99½ St. Mark’s Pl", "99 1 2 st marks pl" },
        { "Rue de l'Église", "rue de l eglise" },
        { "HAUPTSTRAẞE 5a", "hauptstrasse 5 a" },
        { "Đường Nguyễn Huệ", "duong nguyen hue" },
        { "Łódź, Tromsø, Ħamrun, İSTİKLAL, Işık", "lodz tromso hamrun istiklal isik" },
        { "Ёлочная 10с3", "елочная 10 с 3" },
        { "ΟΔΌΣ οδός", "οδοσ οδοσ" },
        { "شارع ١٢", "شارع 12" },
        { "建国路８８号", "建 国 路 88 号" },
        { "ﾀﾜｰ タワー", "た わ ー た わ ー" },
        { "สีลม ๕", "สล ลม 5" },
        { " ,.-'", "" },
        { "broken \xff", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *spelled = words_spelled(cases[i][0]);
        assert_string_equal(spelled, cases[i][1]);
    }
}

static void synonyms_are_written_as_they_fold(void **state)
{
    for (const char *const *row = vocabulary_synonyms; *row; row++) {
        g_autofree char *spelled = words_spelled(*row);
        assert_string_equal(spelled, *row);
    }
}

static void a_house_number_has_one_key(void **state)
{
    static const char *const cases[][2] = {
        { "10с3", "10 c 3" },    { "д. 10, стр. 3", "10 c 3" }, { "10 C3", "10 c 3" },
        { "8 корп 1", "8 k 1" }, { "Nº 12-B", "12 b" },         { "88号", "88" },
    };
    g_autoptr(GString) key = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct words words;
        words_read(&words, cases[i][0]);
        house_number_key(key, words.items, words.count);
        assert_string_equal(key->str, cases[i][1]);
    }
}

static const char *text_random(GRand *random, const gunichar *alphabet, int least, int most,
                               struct arena *arena)
{
    int choices = 0;
    while (alphabet[choices])
        choices++;
    GString *text = g_string_new("");
    for (int left = g_rand_int_range(random, least, most + 1); left > 0; left--)
        g_string_append_unichar(text, alphabet[g_rand_int_range(random, 0, choices)]);
    return arena_own(arena, g_string_free(text, false), g_free);
}

static bool is_within_edits(const gunichar *one, const gunichar *other, int edits)
{
    if (edits < 0 || (!*one && !*other))
        return edits >= 0;
    if (*one == *other)
        return is_within_edits(one + 1, other + 1, edits);
    bool is_swap = *one && *other && one[1] == *other && other[1] == *one;
    return (*one && is_within_edits(one + 1, other, edits - 1)) ||
           (*other && is_within_edits(one, other + 1, edits - 1)) ||
           (*one && *other && is_within_edits(one + 1, other + 1, edits - 1)) ||
           (is_swap && is_within_edits(one + 2, other + 2, edits - 1));
}

static void spelling_note(const char *spelling, void *offered)
{
    g_hash_table_add(offered, g_strdup(spelling));
}

static void assert_typos_agree(const struct dictionary *dictionary, const char *typed)
{
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    spelling_note(typed, offered);
    dictionary_each_typo(dictionary, typed, spelling_note, offered);
    g_autofree gunichar *letters = g_utf8_to_ucs4_fast(typed, -1, NULL);
    for (size_t i = 0; i < dictionary->count; i++) {
        g_autofree gunichar *word = g_utf8_to_ucs4_fast(dictionary->words[i], -1, NULL);
        assert_int_equal(g_hash_table_contains(offered, dictionary->words[i]),
                         is_within_edits(letters, word, 1));
    }
}

static void typos_are_those_of_the_edit_distance(void **state)
{
    auto_arena arena = { 0 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    struct dictionary_draft draft = dictionary_start(&arena);
    for (int i = 0; i < ROUNDS; i++)
        dictionary_add(&draft, text_random(random, U"abжз", 1, LETTERS_MAX, &arena));
    struct dictionary dictionary;
    g_free(dictionary_finish(&draft, &dictionary, &arena));
    for (int i = 0; i < ROUNDS; i++)
        assert_typos_agree(&dictionary, text_random(random, U"abжзc", 1, LETTERS_MAX, &arena));
}

struct town {
    struct arena arena;
    GRand *random;
    GString *texts;
    struct address_site streets[STREETS];
    struct address_house houses[STREETS * HOUSES_PER_STREET];
    struct address_index *index;
};

static uint32_t town_text(struct town *town, const char *text)
{
    uint32_t offset = town->texts->len;
    g_string_append_len(town->texts, text, (gssize)strlen(text) + 1);
    return offset;
}

static void town_add_street(struct town *town, uint32_t street)
{
    const char *name = text_random(town->random, U"abcdefghiklmnop", 6, 9, &town->arena);
    town->streets[street].at = (struct map_point){ (int32_t)street * 500, 0 };
    town->streets[street].names = town_text(town, arena_printf(&town->arena, "%s Road", name));
    for (int i = 0; i < HOUSES_PER_STREET; i++)
        town->houses[street * HOUSES_PER_STREET + i] = (struct address_house){
            { (int32_t)street * 500, i * 200 },
            street,
            town_text(town, arena_printf(&town->arena, "%d%s", 1 + i / 2 * 5, i % 2 ? "A" : "")),
            { (int32_t)street * 500 + 100, i * 200 },
        };
}

static int town_open(void **state)
{
    struct town *town = *state = g_new0(struct town, 1);
    town->random = arena_own(&town->arena, g_rand_new_with_seed(SEED), (GDestroyNotify)g_rand_free);
    g_autoptr(GString) texts = town->texts = g_string_new_len("", 1);
    for (uint32_t street = 0; street < STREETS; street++)
        town_add_street(town, street);
    struct layer_array arrays[] = { { texts->str, texts->len },
                                    { town->streets, sizeof town->streets },
                                    { town->houses, sizeof town->houses } };
    g_autoptr(GBytes) layer = layer_pack(arrays, G_N_ELEMENTS(arrays));
    town->index = address_index_open(layer);
    return 0;
}

static int town_close(void **state)
{
    struct town *town = *state;
    address_index_close(town->index);
    arena_clear(&town->arena);
    g_free(town);
    return 0;
}

static struct addresses town_search(struct town *town, const char *text)
{
    return addresses_search(town->index, &(struct address_search){ text, .limit = 5 },
                            &town->arena);
}

static void each_house_is_found_by_its_label_with_two_letters_swapped(void **state)
{
    struct town *town = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(town->houses); i++) {
        struct map_point at = town->houses[i].at;
        const char *label = addresses_nearby(town->index, at, 1, &town->arena).items[0].label;
        g_autofree char *typed = g_strdup(label);
        size_t swap = strcspn(label, " ") + g_rand_int_range(town->random, 1, 6);
        typed[swap] = label[swap + 1];
        typed[swap + 1] = label[swap];
        struct addresses found = town_search(town, typed);
        assert_true(found.count > 0);
        assert_string_equal(found.items[0].label, label);
        assert_memory_equal(&found.items[0].at, &town->houses[i].door, sizeof at);
        found = addresses_nearby(town->index, found.items[0].at, 2, &town->arena);
        assert_string_equal(found.items[0].label, label);
        assert_string_not_equal(found.items[1].label, label);
    }
}

/* The ligature at the end unfolds into eighteen letters, which overfills every buffer. */
static void any_text_gets_a_sound_answer(void **state)
{
    struct town *town = *state;
    for (int i = 0; i < ROUNDS; i++) {
        int most = i % 2 ? 8 : ADDRESS_QUERY_BYTES_MAX;
        struct addresses found =
            town_search(town, text_random(town->random, U"aaroad   1116's-/½đß\u0301路ถน😀ﷺ", 0,
                                          most, &town->arena));
        assert_in_range(found.count, 0, 5);
        for (size_t at = 0; at < found.count; at++)
            assert_non_null(strstr(found.items[at].label, " Road"));
    }
}

static void an_empty_layer_has_no_addresses(void **state)
{
    auto_arena arena = { 0 };
    g_autoptr(GBytes) layer = layer_pack(NULL, 0);
    struct address_index *index = address_index_open(layer);
    struct address_search search = { "1 Main Street", .limit = 1 };
    assert_int_equal(addresses_search(index, &search, &arena).count, 0);
    assert_int_equal(addresses_nearby(index, search.near, 1, &arena).count, 0);
    address_index_close(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_folded_and_cut),
        cmocka_unit_test(synonyms_are_written_as_they_fold),
        cmocka_unit_test(a_house_number_has_one_key),
        cmocka_unit_test(typos_are_those_of_the_edit_distance),
        cmocka_unit_test(each_house_is_found_by_its_label_with_two_letters_swapped),
        cmocka_unit_test(any_text_gets_a_sound_answer),
        cmocka_unit_test(an_empty_layer_has_no_addresses),
    };
    return cmocka_run_group_tests(tests, town_open, town_close);
}
