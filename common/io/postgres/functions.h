/* The text of sql/functions as PostgreSQL is given it.
 *
 * A figure that both C and SQL need is defined in C alone. SQL writes @NAME@ in its place, and the
 * table in functions.c says what each name stands for. */
#pragma once

#include "base/embedded.h"

/* The statements of one file of sql/, ready to run. The caller frees them with g_free(). */
char *sql_functions_text(const struct embedded *file);
