/* What came of a run: its figures, and a row for each request. */
#pragma once

#include <stdio.h>

#include "simulate/world.h"

/* Means are null if nobody was served. */
json_t *outcome_figures(const struct world *world);

void outcome_print(const json_t *figures);
void outcome_log(const struct world *world, FILE *log);
