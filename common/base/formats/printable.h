/* Other people's text, made safe for a log or a terminal. */
#pragma once

#include <glib.h>

/* Appends `text`, with JSON's escape for each character that cannot be seen, U+FFFD for each byte
 * that is not UTF-8, and a backslash before each of the ASCII characters in `special`. */
void printable_append(GString *to, const char *text, const char *special);
