/* Prints a replay's figures from the very JSON that --json writes, so that the two agree. */
#pragma once

#include <jansson.h>

#include "input/trip_file.h"

void report_input(const json_t *input, const struct trip_file *file);
void report_results(const json_t *results);

/* `stuck` is NULL if the service would not list the open trips. */
void report_final_checks(const json_t *stuck, const json_t *check);
