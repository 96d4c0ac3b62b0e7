/* A count in decimal. On the location path, printf would cost more than the work around it. */
#pragma once

#include <glib.h>

static inline GString *text_append_digits(GString *text, size_t count)
{
    char digits[20];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    return g_string_append_len(text, first, digits + sizeof digits - first);
}
