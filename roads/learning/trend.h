/* Finds today's trend from the latest trips. */
#pragma once

#include "roads/learning/learning.h"
#include "roads/learning/regression.h"

/* The speeds before and after a lesson, and each trip's equation under them. The `target` of the
 * first and the `residual` of the second are what those speeds leave unexplained. */
struct lesson_outcome {
    const struct speeds *before, *after;
    const struct equation *first, *last;
};

/* Returns the trend as it was, unless the lesson has enough people who rode since. */
struct recent_trend trend_find(const struct lesson *lesson, const struct lesson_outcome *outcome);
