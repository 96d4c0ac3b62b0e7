/* Appends numbers in decimal. On the path of a location report, printf would cost more than all the
 * work around it. */
#pragma once

#include <glib.h>
#include <math.h>

static inline GString *text_append_digits(GString *text, size_t count)
{
    char digits[20];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    return g_string_append_len(text, first, digits + sizeof digits - first);
}

/* Appends the number rounded to so many decimal places, from 1 to 9. */
static inline GString *text_append_decimal(GString *text, double number, int places)
{
    size_t scale = 1;
    while (places-- > 0)
        scale *= 10;
    size_t parts = lround(fabs(number) * (double)scale);
    size_t point =
        text_append_digits(number < 0 ? g_string_append_c(text, '-') : text, parts / scale)->len;
    /* Adding `scale` keeps the fraction's leading zeros, and the 1 that it puts first becomes the
     * point. */
    text_append_digits(text, scale + parts % scale)->str[point] = '.';
    return text;
}
