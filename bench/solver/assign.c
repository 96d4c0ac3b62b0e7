/* solver-assign: runs the assignment solver alone, so that an independent one can check its
 * answers. */
#include <stdio.h>
#include <stdlib.h>

#include "api/json.h"
#include "base/settings.h"
#include "core/matching/assignment.h"

static bool row_read(json_t *source, size_t columns, struct arena *arena,
                     struct assignment_row *row)
{
    const json_t *pairs = json_object_get(source, "options");
    struct option *options = ARENA_NEW(arena, struct option, json_array_size(pairs));
    *row = (struct assignment_row){ options, json_array_size(pairs),
                                    json_get_number(source, "unmatched_cost") };
    for (size_t i = 0; i < row->count; i++) {
        json_int_t column = 0;
        if (json_unpack(json_array_get(pairs, i), "[IF]", &column, &options[i].cost) != 0 ||
            (size_t)column >= columns)
            return false;
        options[i].column = column;
    }
    return true;
}

static bool case_answer(const json_t *source)
{
    auto_arena arena = { 0 };
    size_t columns = json_get_integer(source, "columns");
    const json_t *listed = json_object_get(source, "rows");
    size_t count = json_array_size(listed);
    struct assignment_row *rows = ARENA_NEW(&arena, struct assignment_row, count);
    for (size_t i = 0; i < count; i++)
        if (!row_read(json_array_get(listed, i), columns, &arena, &rows[i]))
            return false;
    assignment_solve(rows, count, columns);

    json_t *taken = json_keep(&arena, json_array());
    for (const struct assignment_row *row = rows; row < rows + count; row++)
        json_array_append_new(taken, row->taken ? json_integer((json_int_t)row->taken->column)
                                                : json_null());
    g_autofree char *text = json_text(taken);
    return puts(text) >= 0;
}

int main(int argc, char **argv)
{
    settings_load(&(struct program){ "solver-assign",
                                     "Reads [{columns, rows: [{options: [[column, cost]], "
                                     "unmatched_cost}]}].\nPrints a line for each case: the column "
                                     "of each row, or null." },
                  argc, argv);
    auto_arena arena = { 0 };
    const json_t *cases = json_keep(&arena, json_loadf(stdin, 0, NULL));
    bool good = json_is_array(cases);
    for (size_t i = 0; good && i < json_array_size(cases); i++)
        good = case_answer(json_array_get(cases, i));
    if (!good)
        fputs("solver-assign: the input is not as --help describes\n", stderr);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
