/* The results of a run: its figures, and a CSV row for each request. */
#pragma once

#include <stdio.h>

#include "simulate/world.h"

/* Means are null if nobody was served. */
json_t *results_figures(const struct world *world);

void results_print(const json_t *figures);
void results_log(const struct world *world, FILE *log);
