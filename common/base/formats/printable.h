/* Makes untrusted text safe to print in a log or on a terminal. */
#pragma once

#include <glib.h>

/* Appends `text`. An invisible character becomes its JSON escape, a byte that is not UTF-8 becomes
 * U+FFFD, and each of the ASCII characters in `special` gets a backslash before it. */
void printable_append(GString *to, const char *text, const char *special);
