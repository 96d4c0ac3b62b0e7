/* Solves the sparse minimum-cost assignment problem: each row takes one of its options or none, no
 * two rows take the same column, and the total cost is the least possible. In matching, rows are
 * trips and columns are cars. */
#pragma once

#include <stddef.h>

struct option {
    size_t column;
    double cost;
};

struct assignment_row {
    const struct option *options; /* no column twice */
    size_t count;
    double unmatched_cost;
    const struct option *taken; /* the answer, or NULL */
};

/* Sets `taken` in every row. Costs must be finite, and may be negative. */
void assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count);
