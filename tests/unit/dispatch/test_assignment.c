/* Both assignment solvers, against brute force. */
#include "unit.h"

#include <math.h>

#include "core/demand/auction_assignment.h"

enum { ROWS = 6, COLUMNS = 6 };

struct puzzle {
    struct option options[ROWS][COLUMNS];
    struct assignment_row rows[ROWS];
    size_t count;
};

/* Draws a random problem. Few distinct costs give ties, and many give long chains of displaced
 * rows. */
static void puzzle_draw(struct puzzle *puzzle, GRand *random)
{
    int range = g_rand_boolean(random) ? 3 : 100;
    puzzle->count = g_rand_int_range(random, 0, ROWS + 1);
    for (size_t i = 0; i < puzzle->count; i++) {
        struct assignment_row *row = &puzzle->rows[i];
        *row = (struct assignment_row){ puzzle->options[i], 0,
                                        g_rand_int_range(random, -range, 3 * range) };
        for (size_t column = 0; column < COLUMNS; column++)
            if (g_rand_boolean(random))
                puzzle->options[i][row->count++] =
                    (struct option){ column, g_rand_int_range(random, -range, range) };
    }
}

static double least_cost(const struct assignment_row *rows, size_t count, unsigned taken)
{
    if (count == 0)
        return 0;
    double least = rows->unmatched_cost + least_cost(rows + 1, count - 1, taken);
    for (const struct option *at = rows->options; at < rows->options + rows->count; at++)
        if (!(taken >> at->column & 1))
            least =
                fmin(least, at->cost + least_cost(rows + 1, count - 1, taken | 1U << at->column));
    return least;
}

static double puzzle_excess(const struct puzzle *puzzle)
{
    double cost = 0;
    unsigned taken = 0;
    for (const struct assignment_row *row = puzzle->rows; row < puzzle->rows + puzzle->count;
         row++) {
        cost += row->taken ? row->taken->cost : row->unmatched_cost;
        if (!row->taken)
            continue;
        assert_in_range(row->taken - row->options, 0, row->count - 1);
        assert_false(taken >> row->taken->column & 1);
        taken |= 1U << row->taken->column;
    }
    return cost - least_cost(puzzle->rows, puzzle->count, 0);
}

static void the_solver_finds_the_least_cost(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3000; i++) {
        struct puzzle puzzle;
        puzzle_draw(&puzzle, random);
        assignment_solve(puzzle.rows, puzzle.count, COLUMNS);
        assert_true(puzzle_excess(&puzzle) == 0);
    }
}

static void an_auction_is_within_a_step_for_each_row(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 3000; i++) {
        struct puzzle puzzle;
        puzzle_draw(&puzzle, random);
        double step = i % 2 ? 0.125 : 5;
        auction_assignment_solve(puzzle.rows, puzzle.count, COLUMNS, step);
        assert_true(puzzle_excess(&puzzle) <= step * (double)puzzle.count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solver_finds_the_least_cost),
        cmocka_unit_test(an_auction_is_within_a_step_for_each_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
