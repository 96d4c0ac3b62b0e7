/* Reads the options that choose a file of trips and a day in it. */
#include "input/options.h"

#include <errno.h>
#include <stdio.h>

#include "input/trip_filter.h"

enum { EXIT_USAGE = 2 };

struct trip_options trip_options;

const struct setting trip_settings[] = {
    OPTION("trips", trip_options.path, "A CSV file of trips."),
    OPTION("day", trip_options.day, "YYYY-MM-DD. Default: the day with the most trips.",
           .optional = true),
    OPTION("date-order", trip_options.date_order, "dmy or mdy, for dates such as 03/10/2016.",
           .optional = true),
    { 0 },
};

void usage_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    g_free(message);
    exit(EXIT_USAGE);
}

int option_choice(const char *name, const char *given, const char *const choices[static 2])
{
    if (strcmp(given, choices[0]) != 0 && strcmp(given, choices[1]) != 0)
        usage_fail("--%s must be %s or %s, not \"%s\"", name, choices[0], choices[1], given);
    return strcmp(given, choices[1]) == 0;
}

static int64_t day_given(void)
{
    char midnight[64];
    g_snprintf(midnight, sizeof midnight, "%s 00:00", trip_options.day);
    struct wall_time time;
    if (cell_time(midnight, ORDER_UNKNOWN, &time) != TIME_READ)
        usage_fail("--day must be a date such as 2016-03-10, not \"%s\"", trip_options.day);
    return time.seconds / DAY_S;
}

enum date_order option_date_order(const char *given)
{
    static const char *const orders[] = { "dmy", "mdy" };
    return given ? ORDER_DAY_FIRST + option_choice("date-order", given, orders) : ORDER_UNKNOWN;
}

struct trip_file *options_load_file(const char *path, enum trip_use use)
{
    enum date_order order = option_date_order(trip_options.date_order);
    g_autofree char *fault = NULL;
    struct trip_file *file = trip_file_load(path, order, use, &fault);
    if (!file)
        usage_fail("%s %s", path, fault);
    return file;
}

struct trip_file *options_load_trips(enum trip_use use)
{
    struct trip_file *file = options_load_file(trip_options.path, use);
    trip_file_keep_day(file, trip_options.day ? day_given() : trip_file_busiest_day(file));
    return file;
}
