/* Reads the numbers, times and titles in a CSV file's cells, in the many ways that people and
 * spreadsheets write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DAY_S = 24 * 3600 };

/* What comes first in a date such as 03/10/2016. */
enum date_order { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST };

enum time_verdict { TIME_READ, TIME_UNREADABLE, TIME_AMBIGUOUS };

struct wall_time {
    int64_t seconds; /* since 1970, on the clock as it was written */
    int offset_s;    /* from UTC, or 0 if it names none */
    bool names_offset;
};

/* Accepts a decimal point or a decimal comma, but no thousands separators. */
bool cell_number(const char *text, double *number);

/* Matches a column's title against a regular expression. Only the title's letters count, in lower
 * case, so that "Pickup Time" and "pickup_time" are the same. */
bool cell_title_matches(const char *title, const char *pattern);

/* Reads a date and time in most of the usual forms. `order` settles a date that could be read
 * either way. */
enum time_verdict cell_time(const char *text, enum date_order order, struct wall_time *time);

/* Returns the date order that this time proves its whole file to be in, or ORDER_UNKNOWN. */
enum date_order cell_date_order(const char *text);
