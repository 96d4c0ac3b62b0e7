/* Iteratively reweighted least squares, with each step solved by conjugate gradients. */
#include "roads/learning/regression.h"

#include <math.h>

/* The equations are in logarithms of times. Trips over one way at one time differ by this much. */
static const double noise = 0.25;
/* A strict solution gives no weight to a trip that is this far off, which is a factor of 3. */
static const double outlier = 1.1;

enum { REWEIGHTINGS = 3, GRADIENT_STEPS = 12 };

static double equation_apply(const struct regression *regression, const struct equation *equation,
                             const double *values)
{
    const struct coefficient *all = (const struct coefficient *)regression->coefficients->data;
    double sum = 0;
    for (size_t i = equation->first; i < equation->end; i++)
        sum += all[i].value * values[all[i].column];
    return sum;
}

static void equation_spread(const struct regression *regression, const struct equation *equation,
                            double amount, double *sums)
{
    const struct coefficient *all = (const struct coefficient *)regression->coefficients->data;
    for (size_t i = equation->first; i < equation->end; i++)
        sums[all[i].column] += all[i].value * amount;
}

/* Tukey's biweight if it is strict, and otherwise Huber's weight. */
static double residual_weight(double residual, bool is_strict)
{
    double nearness = fmax(0, 1 - pow(residual / outlier, 2));
    return is_strict ? nearness * nearness : 1 / fmax(1, fabs(residual) / (noise / 2));
}

static void regression_weigh(const struct regression *regression, const double *values,
                             bool is_strict)
{
    const struct coefficient *all = (const struct coefficient *)regression->coefficients->data;
    for (size_t j = 0; j < regression->unknowns->len; j++)
        regression_unknown(regression, j)->evidence = 0;
    for (size_t i = 0; i < regression->equations->len; i++) {
        struct equation *equation = regression_equation(regression, i);
        equation->residual = equation->target - equation_apply(regression, equation, values);
        equation->weight = equation->trust * residual_weight(equation->residual, is_strict);
        for (size_t k = equation->first; k < equation->end; k++)
            regression_unknown(regression, all[k].column)->evidence +=
                equation->weight * pow(all[k].value / noise, 2);
    }
}

static double unknown_stiffness(const struct unknown *unknown)
{
    return isinf(unknown->certainty) ? 0 : unknown->certainty;
}

/* Gives how the gradient changes along a direction, and returns the curvature along it. */
static double regression_bend(const struct regression *regression, const double *direction,
                              double *bend)
{
    double curvature = 0;
    for (size_t j = 0; j < regression->unknowns->len; j++)
        bend[j] = unknown_stiffness(regression_unknown(regression, j)) * direction[j];
    for (size_t i = 0; i < regression->equations->len; i++) {
        const struct equation *equation = regression_equation(regression, i);
        double change = equation_apply(regression, equation, direction);
        equation_spread(regression, equation, change * equation->weight / (noise * noise), bend);
    }
    for (size_t j = 0; j < regression->unknowns->len; j++)
        curvature += direction[j] * bend[j];
    return curvature;
}

/* Each unknown's slope is scaled by its own curvature, which is 0 for one that is held. */
static double unknown_scale(const struct unknown *unknown)
{
    return 1 / (unknown->certainty + unknown->evidence);
}

static void regression_descend(const struct regression *regression, double *values)
{
    size_t count = regression->unknowns->len;
    const struct unknown *unknowns = (const struct unknown *)regression->unknowns->data;
    g_autofree double *slope = g_new0(double, 3 * count);
    double *direction = slope + count, *bend = direction + count, last_steepness = INFINITY;
    for (size_t j = 0; j < count; j++)
        slope[j] = unknown_stiffness(&unknowns[j]) * (unknowns[j].prior - values[j]);
    for (size_t i = 0; i < regression->equations->len; i++) {
        const struct equation *equation = regression_equation(regression, i);
        equation_spread(regression, equation,
                        equation->residual * equation->weight / (noise * noise), slope);
    }
    for (int step = 0; step < GRADIENT_STEPS; step++) {
        double steepness = 0;
        for (size_t j = 0; j < count; j++)
            steepness += slope[j] * slope[j] * unknown_scale(&unknowns[j]);
        if (steepness < 1e-6)
            return;
        for (size_t j = 0; j < count; j++)
            direction[j] =
                slope[j] * unknown_scale(&unknowns[j]) + steepness / last_steepness * direction[j];
        double length = steepness / regression_bend(regression, direction, bend);
        for (size_t j = 0; j < count; j++) {
            values[j] += length * direction[j];
            slope[j] -= length * bend[j];
        }
        last_steepness = steepness;
    }
}

void regression_solve(const struct regression *regression, bool is_strict)
{
    g_autofree double *values = g_new0(double, regression->unknowns->len);
    for (int i = 0; i < REWEIGHTINGS; i++) {
        regression_weigh(regression, values, is_strict);
        regression_descend(regression, values);
    }
    regression_weigh(regression, values, is_strict);
    for (size_t j = 0; j < regression->unknowns->len; j++)
        regression_unknown(regression, j)->value = values[j];
}
