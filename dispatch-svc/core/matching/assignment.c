/* The method of successive shortest paths, a form of the Hungarian algorithm. Rows are added one at
 * a time. Each new row displaces others along the cheapest chain that ends at a free column, found
 * by Dijkstra's search. Prices on the columns keep every step of a chain from being negative. Going
 * unmatched is modelled as one more column for each row, which only that row can take. */
#include "core/matching/assignment.h"

#include "base/arena.h"
#include "base/heap.h"

/* A row's choice of one column. */
struct claim {
    struct assignment_row *row;
    const struct option *option; /* NULL for the row's own column */
};

struct column {
    double price;
    struct claim holder;

    /* The state of the search for the row `reached_for`. It is stale if that is an earlier row. */
    const struct assignment_row *reached_for;
    double distance;
    struct claim reached_by;
    bool settled;
};

struct solver {
    struct assignment_row *rows;
    struct column *columns, *own_columns;
    const struct assignment_row *newcomer;
    struct heap frontier;
    struct column **settled;
    size_t settled_count;
};

static struct column *claim_column(const struct solver *solver, struct claim claim)
{
    return claim.option ? &solver->columns[claim.option->column]
                        : &solver->own_columns[claim.row - solver->rows];
}

static double claim_cost(const struct solver *solver, struct claim claim)
{
    return (claim.option ? claim.option->cost : claim.row->unmatched_cost) +
           claim_column(solver, claim)->price;
}

static void claim_consider(struct solver *solver, struct claim claim, double distance_so_far)
{
    struct column *column = claim_column(solver, claim);
    double distance = distance_so_far + claim_cost(solver, claim);
    if (column->reached_for == solver->newcomer &&
        (column->settled || column->distance <= distance))
        return;
    column->reached_for = solver->newcomer;
    column->distance = distance;
    column->reached_by = claim;
    column->settled = false;
    heap_push(&solver->frontier, distance, column - solver->columns);
}

static void row_consider(struct solver *solver, struct assignment_row *row, double distance_so_far)
{
    for (size_t i = 0; i < row->count; i++)
        claim_consider(solver, (struct claim){ row, &row->options[i] }, distance_so_far);
    claim_consider(solver, (struct claim){ row, NULL }, distance_so_far);
}

/* Searches for the nearest free column. There always is one, since the new row's own column is
 * free. */
static struct column *solver_nearest_free(struct solver *solver)
{
    for (;;) {
        struct heap_entry nearest = { 0 };
        heap_pop(&solver->frontier, &nearest);
        struct column *column = &solver->columns[nearest.item];
        if (!column->holder.row)
            return column;
        if (column->settled)
            continue;
        column->settled = true;
        solver->settled[solver->settled_count++] = column;
        row_consider(solver, column->holder.row,
                     column->distance - claim_cost(solver, column->holder));
    }
}

static void solver_admit(struct solver *solver, struct assignment_row *newcomer)
{
    solver->newcomer = newcomer;
    solver->frontier.count = solver->settled_count = 0;
    row_consider(solver, newcomer, 0);
    struct column *column = solver_nearest_free(solver);
    for (size_t i = 0; i < solver->settled_count; i++)
        solver->settled[i]->price += column->distance - solver->settled[i]->distance;

    while (column) {
        struct assignment_row *row = column->reached_by.row;
        struct column *vacated =
            row == newcomer ? NULL : claim_column(solver, (struct claim){ row, row->taken });
        column->holder = column->reached_by;
        row->taken = column->holder.option;
        column = vacated;
    }
}

void assignment_solve(struct assignment_row *rows, size_t row_count, size_t column_count)
{
    auto_arena arena = { 0 };
    struct column *columns = ARENA_NEW(&arena, struct column, column_count + row_count);
    struct solver solver = { rows, columns, columns + column_count,
                             .settled = ARENA_NEW(&arena, struct column *, row_count) };
    for (size_t i = 0; i < row_count; i++)
        solver_admit(&solver, &rows[i]);
    heap_clear(&solver.frontier);
}
