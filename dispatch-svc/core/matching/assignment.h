/* The sparse minimum-cost assignment: each row takes one of its options, or none, and no two rows
 * take the same column. */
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

/* Costs are finite, and of either sign. */
void assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count);
