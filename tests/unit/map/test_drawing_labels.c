/* The labels that each tile chooses alone, against a greedy placing of all of them at once. */
#include "unit.h"

#include <math.h>

#include "core/tiles/placement.h"

enum { CELLS_ACROSS = 5, CANDIDATES = 900 };

static const char *const texts[] = {
    "Rua Nova", "Broadway", "Покровка", "12", "Triq il-Port", NULL
};

/* Each candidate's style is its index, and the strongest come first. */
static void candidates_draw(struct label *labels, GRand *random)
{
    for (int i = 0; i < CANDIDATES; i++) {
        double angle = g_rand_double_range(random, -M_PI, M_PI);
        labels[i] = (struct label){ { g_rand_double_range(random, 0, CELLS_ACROSS * TILE_PX),
                                      g_rand_double_range(random, 0, CELLS_ACROSS * TILE_PX) },
                                    { cos(angle), sin(angle) },
                                    .bend = g_rand_double_range(random, -0.001, 0.001),
                                    .width = g_rand_double_range(random, 10, 230),
                                    .height = 12,
                                    .priority = CANDIDATES - i,
                                    .text = texts[i % G_N_ELEMENTS(texts)],
                                    .repeat_px = i % 4 ? 40 : TILE_PX,
                                    .style = i };
        assert_true(label_reach(&labels[i]) <= LABEL_REACH_PX);
    }
}

static bool cell_has(struct cell cell, struct pixel pixel)
{
    return cell_at(pixel).x == cell.x && cell_at(pixel).y == cell.y;
}

static void candidates_offer(struct cell cell, GArray *offered, void *context)
{
    const struct label *labels = context;
    for (int i = CANDIDATES - 1; i >= 0; i--)
        if (cell_has(cell, labels[i].middle))
            g_array_append_val(offered, labels[i]);
}

static void candidates_place_greedily(const struct label *labels, bool *is_shown)
{
    for (int i = 0; i < CANDIDATES; i++) {
        is_shown[i] = true;
        for (int j = 0; j < i && is_shown[i]; j++)
            is_shown[i] = !is_shown[j] || !labels_clash(&labels[j], &labels[i]);
    }
}

static bool label_enters(const struct label *label, struct cell cell)
{
    for (int i = 0; i < 42; i++)
        if (cell_has(cell, label_point(label, label->width * (i % 21 / 20.0 - 0.5),
                                       label->height * (i < 21 ? -0.5 : 0.5))))
            return true;
    return false;
}

static void tile_check(struct cell tile, struct label *labels, const bool *is_shown)
{
    g_autoptr(GArray) placed = labels_place(tile, candidates_offer, labels);
    int times[CANDIDATES] = { 0 };
    for (size_t i = 0; i < placed->len; i++)
        times[g_array_index(placed, struct label, i).style]++;
    for (int i = 0; i < CANDIDATES; i++)
        assert_in_range(times[i], is_shown[i] && label_enters(&labels[i], tile), is_shown[i]);
}

static void every_tile_shows_its_part_of_one_placing(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 4; round++) {
        struct label labels[CANDIDATES];
        bool is_shown[CANDIDATES];
        candidates_draw(labels, random);
        candidates_place_greedily(labels, is_shown);
        for (int x = -1; x <= CELLS_ACROSS; x++)
            for (int y = -1; y <= CELLS_ACROSS; y++)
                tile_check((struct cell){ x, y }, labels, is_shown);
    }
}

static void labels_clash_if_they_cross_or_repeat(void **state)
{
    struct label level = { { 0, 0 }, { 1, 0 }, 0, 200, 12, .text = "A", .repeat_px = 100 };
    struct label other = { { 90, 40 }, { 0, 1 }, 0, 100, 12, .text = "B", .repeat_px = 100 };
    assert_true(labels_clash(&level, &other));
    other.heading = level.heading;
    assert_false(labels_clash(&level, &other));
    other.text = "A";
    assert_true(labels_clash(&level, &other));
}

static void a_label_follows_a_straight_but_not_a_corner(void **state)
{
    const struct pixel points[] = { { 200, 0 }, { 0, 0 }, { 0, 200 } };
    struct measured_line line = { points, (const double[]){ 0, 200, 400 }, 3 };
    struct label label = { .width = 80, .height = 12 };
    assert_false(label_follow(&label, &line, 30));
    assert_false(label_follow(&label, &line, 200));
    assert_true(label_follow(&label, &line, 100));
    label_turn_upright(&label);
    struct pixel top_right = label_point(&label, 40, -6);
    assert_float_equal(top_right.x, 140, 1e-6);
    assert_float_equal(top_right.y, -6, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_shows_its_part_of_one_placing),
        cmocka_unit_test(labels_clash_if_they_cross_or_repeat),
        cmocka_unit_test(a_label_follows_a_straight_but_not_a_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
