/* One regular expression splits a time into its parts, and GLib checks that they make a date. */
#include "input/cell.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define MINUS_SIGN "\u2212"

static const char time_pattern[] =
    "^ (?: (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* ,? \\s+ )?"
    "  (?<first>  \\d{1,4} | [a-z]{3,9} ) (?:st|nd|rd|th)? (?<mark> [-/.\\s] ) \\s*"
    "  (?<second> \\d{1,2} | [a-z]{3,9} ) (?:st|nd|rd|th)? [-/.,\\s]+"
    "  (?<third>  \\d{1,4} ) (?: T | ,? \\s+ (?:at\\s)? )"
    "  (?<hour> \\d{1,2} ) [:.] (?<minute> \\d\\d ) (?: [:.] (?<sec> \\d\\d ) (?:[.,]\\d+)? )?"
    "  (?: \\s* (?<half> [ap] ) \\.? m \\.? )? \\s* (?<utc> Z|UTC|GMT )?"
    "  (?: (?<sign> [-+] ) (?<east_hours> \\d\\d? ) :? (?<east_minutes> \\d\\d )? )? $";

struct date {
    int year, month, day;
};

bool cell_number(const char *text, double *number)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, MINUS_SIGN, "-", 1);
    g_string_replace(plain, ",", ".", 1);
    char *end = NULL;
    *number = g_ascii_strtod(plain->str, &end);
    return end != plain->str && !*end && isfinite(*number);
}

bool cell_title_matches(const char *title, const char *pattern)
{
    g_autoptr(GString) letters = g_string_new("");
    for (; *title; title++)
        if (g_ascii_isalpha(*title))
            g_string_append_c(letters, g_ascii_tolower(*title));
    return g_regex_match_simple(pattern, letters->str, 0, 0);
}

/* NULL if the text is not shaped like a time. */
static GMatchInfo *time_match(const char *text)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new(time_pattern, G_REGEX_CASELESS | G_REGEX_EXTENDED, 0, NULL);
    GMatchInfo *match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        g_clear_pointer(&match, g_match_info_unref);
    return match;
}

/* The part's first character in lower case, or NUL if it is absent. */
static char part_initial(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text ? g_ascii_tolower(*text) : '\0';
}

/* The name of a month counts as its number, and an absent part as 0. */
static int part_number(const GMatchInfo *match, const char *name)
{
    static const char *const months[] = { "jan", "feb", "mar", "apr", "may", "jun",
                                          "jul", "aug", "sep", "oct", "nov", "dec" };
    g_autofree char *text = g_match_info_fetch_named(match, name);
    for (int i = 0; text && i < 12; i++)
        if (g_ascii_strncasecmp(text, months[i], 3) == 0)
            return i + 1;
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
}

/* Returns the order that a date shows by itself. Nobody writes the month first with dots. */
static enum date_order date_order_shown(const GMatchInfo *match)
{
    if (g_ascii_isalpha(part_initial(match, "first")))
        return ORDER_MONTH_FIRST;
    if (g_ascii_isalpha(part_initial(match, "second")) || part_initial(match, "mark") == '.')
        return ORDER_DAY_FIRST;
    if (part_number(match, "third") < 100) /* 16/03/10 may even begin with its year */
        return ORDER_UNKNOWN;
    if (part_number(match, "first") > 12)
        return ORDER_DAY_FIRST;
    return part_number(match, "second") > 12 ? ORDER_MONTH_FIRST : ORDER_UNKNOWN;
}

/* Returns false if the date is ambiguous. */
static bool date_read(const GMatchInfo *match, enum date_order order, struct date *date)
{
    int first = part_number(match, "first");
    int second = part_number(match, "second");
    int third = part_number(match, "third");
    int year = third < 100 ? 2000 + third : third;
    order = date_order_shown(match) ?: order;
    if (first > 31)
        *date = (struct date){ first, second, third };
    else if (order == ORDER_DAY_FIRST)
        *date = (struct date){ year, second, first };
    else
        *date = (struct date){ year, first, second };
    return first > 31 || order != ORDER_UNKNOWN || (first == second && third >= 100);
}

static int hour_read(const GMatchInfo *match)
{
    int hour = part_number(match, "hour");
    char half = part_initial(match, "half");
    return half && hour <= 12 ? hour % 12 + (half == 'p' ? 12 : 0) : hour;
}

static int offset_read_s(const GMatchInfo *match)
{
    int minutes = part_number(match, "east_hours") * 60 + part_number(match, "east_minutes");
    return minutes * (part_initial(match, "sign") == '-' ? -60 : 60);
}

/* Reads a spreadsheet's serial time, which is what a time becomes when it loses its format: a count
 * of days, in which 1970 begins at 25569. */
static enum time_verdict serial_read(const char *text, struct wall_time *time)
{
    enum { SERIAL_OF_1970 = 25569, SERIAL_MAX = 99999 };
    double days = 0;
    if (!cell_number(text, &days) || days < SERIAL_OF_1970 || days > SERIAL_MAX)
        return TIME_UNREADABLE;
    *time = (struct wall_time){ llround((days - SERIAL_OF_1970) * DAY_S) };
    return TIME_READ;
}

enum time_verdict cell_time(const char *text, enum date_order order, struct wall_time *time)
{
    g_autoptr(GMatchInfo) match = time_match(text);
    struct date date;
    if (!match)
        return serial_read(text, time);
    if (!date_read(match, order, &date))
        return TIME_AMBIGUOUS;
    g_autoptr(GDateTime) moment =
        g_date_time_new_utc(date.year, date.month, date.day, hour_read(match),
                            part_number(match, "minute"), part_number(match, "sec"));
    if (!moment || date.year < 1970)
        return TIME_UNREADABLE;
    *time = (struct wall_time){ g_date_time_to_unix(moment), offset_read_s(match),
                                part_initial(match, "utc") || part_initial(match, "sign") };
    return TIME_READ;
}

enum date_order cell_date_order(const char *text)
{
    g_autoptr(GMatchInfo) match = time_match(text);
    bool all_figures = match && g_ascii_isdigit(part_initial(match, "first")) &&
                       g_ascii_isdigit(part_initial(match, "second"));
    if (!all_figures || part_number(match, "first") > 31 || part_initial(match, "mark") == '.')
        return ORDER_UNKNOWN;
    return date_order_shown(match);
}
