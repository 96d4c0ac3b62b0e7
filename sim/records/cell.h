/* Numbers and times, as people and their spreadsheets spell them. */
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
};

/* With a decimal point or a decimal comma, and no grouping of thousands. */
bool cell_number(const char *text, double *number);

enum time_verdict cell_time(const char *text, enum date_order order, struct wall_time *time);

/* The order that this time proves its file to be in, if it proves one. */
enum date_order cell_date_order(const char *text);
