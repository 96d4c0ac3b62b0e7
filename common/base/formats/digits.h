/* Writes and reads numbers in decimal. On the path of a location report, printf and strtod would
 * cost more than all the work around them. */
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

/* Reads a number that is known to be valid JSON. With up to 15 digits and no exponent, it is the
 * quotient of two doubles that are exact, which rounds just as strtod() does.
 */
static inline double decimal_read(const char *text, size_t length)
{
    const char *start = text + (*text == '-'), *end = text + length, *at = start;
    int64_t digits = 0, scale = 0;
    for (; at < end && at < start + 15 && (g_ascii_isdigit(*at) || *at == '.'); at++) {
        scale = *at == '.' ? 1 : scale * 10;
        digits = *at == '.' ? digits : digits * 10 + (*at - '0');
    }
    if (at == end)
        return (start == text ? 1 : -1) * ((double)digits / (double)MAX(scale, 1));
    g_autofree char *whole = g_strndup(text, length);
    return g_ascii_strtod(whole, NULL);
}
