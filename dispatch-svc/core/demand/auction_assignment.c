/* Bertsekas's auction algorithm. A row takes its best column, and raises that column's price by its
 * lead over the next best, plus one step. The row that held the column bids next. */
#include "core/demand/auction_assignment.h"

#include "base/arena.h"

/* Sets the row's choice. Returns by how much it beats the next best. */
static double row_choose(struct assignment_row *row, const double *prices)
{
    double best = row->unmatched_cost, second = best;
    const struct option *choice = NULL;
    for (size_t i = 0; i < row->count; i++) {
        double cost = row->options[i].cost + prices[row->options[i].column];
        if (cost >= second)
            continue;
        second = MAX(best, cost);
        choice = cost < best ? &row->options[i] : choice;
        best = MIN(best, cost);
    }
    row->taken = choice;
    return second - best;
}

void auction_assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count,
                              double step)
{
    auto_arena arena = { 0 };
    double *prices = ARENA_NEW(&arena, double, column_count);
    struct assignment_row **holders = ARENA_NEW(&arena, struct assignment_row *, column_count);
    for (size_t i = 0; i < row_count; i++)
        for (struct assignment_row *bidder = &rows[i]; bidder;) {
            double margin = row_choose(bidder, prices);
            if (!bidder->taken)
                break;
            size_t column = bidder->taken->column;
            struct assignment_row *outbid = holders[column];
            prices[column] += margin + step;
            holders[column] = bidder;
            bidder = outbid;
        }
}
