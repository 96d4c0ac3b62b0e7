/* Sparse linear regression that outliers cannot sway, with a prior belief about every unknown. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct coefficient {
    uint32_t column;
    float value;
};

struct equation {
    size_t first, end; /* its coefficients */
    double target;
    double trust;    /* from 0 to 1: the most that it may weigh */
    double residual; /* these two are results */
    double weight;
};

struct unknown {
    double prior, certainty; /* a certainty of INFINITY holds it at 0 */
    double value, evidence;  /* results: `evidence` is the certainty that the equations add */
};

struct regression {
    GArray *coefficients, *equations, *unknowns;
};

/* The first solution should not be strict. It then goes by what most equations say, as a median
 * does, however far that is from the priors. A strict one ignores equations that are far off. */
void regression_solve(const struct regression *regression, bool is_strict);

static inline struct equation *regression_equation(const struct regression *regression,
                                                   size_t index)
{
    return &g_array_index(regression->equations, struct equation, index);
}

static inline struct unknown *regression_unknown(const struct regression *regression, size_t index)
{
    return &g_array_index(regression->unknowns, struct unknown, index);
}
