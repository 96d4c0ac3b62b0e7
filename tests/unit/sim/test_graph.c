/* Shortest paths through random graphs, against the Floyd-Warshall algorithm. */
#include "unit.h"

#include "graph/graph.h"

enum { NODES = 12 };

/* Returns a sparse graph, in which some nodes cannot reach others, and its least costs. */
static struct graph graph_draw(GRand *random, double least[NODES][NODES], struct arena *arena)
{
    struct point points[NODES];
    for (int i = 0; i < NODES; i++) {
        points[i] = (struct point){ 40, 10 + 0.01 * i };
        for (int j = 0; j < NODES; j++)
            least[i][j] = i == j ? 0 : INFINITY;
    }
    struct graph graph = graph_new(points, NODES, arena);
    for (int i = 0; i < 2 * NODES; i++) {
        int from = g_rand_int_range(random, 0, NODES), to = g_rand_int_range(random, 0, NODES);
        double cost = g_rand_int_range(random, 1, 20);
        graph_add_edge(&graph, from, to, cost);
        least[from][to] = fmin(least[from][to], cost);
    }
    for (int via = 0; via < NODES; via++)
        for (int i = 0; i < NODES; i++)
            for (int j = 0; j < NODES; j++)
                least[i][j] = fmin(least[i][j], least[i][via] + least[via][j]);
    return graph;
}

static double walked_cost(struct graph *graph, int from, int to)
{
    double cost = 0;
    while (from != to) {
        const struct edge *edge = graph_first_edge(graph, from, to);
        cost += edge->cost;
        from = edge->far_node;
    }
    return cost;
}

static void paths_are_the_shortest_in_both_directions(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        auto_arena arena = { 0 };
        double least[NODES][NODES];
        struct graph graph = graph_draw(random, least, &arena);
        struct graph reversed = graph_reversed(&graph);
        for (int from = 0; from < NODES; from++)
            for (int to = 0; to < NODES; to++) {
                assert_true(graph_cost(&graph, from, to) == least[from][to]);
                assert_true(graph_cost(&reversed, from, to) == least[to][from]);
                assert_true(isinf(least[from][to]) ||
                            walked_cost(&graph, from, to) == least[from][to]);
            }
    }
}

static void the_nearest_node_must_be_within_the_radius(void **state)
{
    auto_arena arena = { 0 };
    struct graph graph = graph_new((struct point[]){ { 40, 10 }, { 40.01, 10 } }, 2, &arena);
    assert_int_equal(graph_nearest_node(&graph, (struct point){ 40.009, 10 }, 120), 1);
    assert_int_equal(graph_nearest_node(&graph, (struct point){ 40.009, 10 }, 100), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_the_shortest_in_both_directions),
        cmocka_unit_test(the_nearest_node_must_be_within_the_radius),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
