/* The module's commands. redis/README.md describes them. */
#pragma once

#include "server.h"

/* Returns false if Redis refuses any. */
bool commands_create(struct context *context);

/* Adds the module's counters to the reply of INFO. */
void commands_describe(struct info *info, int is_for_crash_report);
