/* Names and values, encoded as an HTML form would. */
#pragma once

#include <glib.h>

/* For g_free(). `pairs` has each name and then its value, and ends with NULL. */
char *form_encode(const char *const *pairs);
