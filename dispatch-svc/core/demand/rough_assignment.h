/* A quick, nearly optimal assignment, for thousands of rows whose costs are guesses. */
#pragma once

#include "core/matching/assignment.h"

/* As assignment_solve(), but the total may be dearer than the least by `step` for each row. The
 * work is linear: no column is bid for more often than `step` goes into the most that it saves. */
void rough_assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count,
                            double step);
