/* Percentiles of samples, as both simulate and replay report them. */
#pragma once

#include <stdlib.h>

static inline int sample_compare(const void *left, const void *right)
{
    double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

/* Uses the nearest-rank method, and sorts the samples, of which there must be some. */
static inline double percentile_of(double *samples, size_t count, size_t percent)
{
    qsort(samples, count, sizeof *samples, sample_compare);
    return samples[(count * percent - 1) / 100];
}
