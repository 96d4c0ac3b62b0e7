/* A quick, nearly optimal assignment, for rebalancing's thousands of rows, whose costs are only
 * guesses. */
#pragma once

#include "core/matching/assignment.h"

/* Like assignment_solve(), but the total may exceed the least possible by `step` for each row. The
 * work is linear, because each bid raises a column's price by at least `step`, and bidding stops
 * when the price exceeds what the column saves. */
void auction_assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count,
                              double step);
