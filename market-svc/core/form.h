/* Encodes names and values as application/x-www-form-urlencoded. */
#pragma once

#include <glib.h>

/* `pairs` has each name followed by its value, and ends with NULL. The result is for g_free(). */
char *form_encode(const char *const *pairs);
