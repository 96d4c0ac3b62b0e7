/* Formats log lines, escaping every value so that none can forge another pair or another line. */
#include "base/log.h"

#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/formats/printable.h"
#include "base/formats/timestamp.h"

const char log_number_mark[] = "";

static struct {
    const char *format, *daemon;
    bool as_json;
} logging;

const struct setting log_settings[] = {
    SETTING("log-format", logging.format, "How log lines are written: logfmt or json.",
            .fallback = "logfmt"),
    { 0 },
};

void log_start(const char *daemon)
{
    logging.daemon = daemon;
    logging.as_json = strcmp(logging.format, "json") == 0;
    if (!logging.as_json && strcmp(logging.format, "logfmt") != 0)
        settings_refuse("log-format", "must be logfmt or json");
}

static void pair_append(GString *line, const char *key, const char *value, bool is_number)
{
    if (logging.as_json)
        g_string_append_printf(line, "%c\"%s\":", line->len ? ',' : '{', key);
    else
        g_string_append_printf(line, "%s%s=", line->len ? " " : "", key);
    size_t start = line->len;
    printable_append(line, value, "\"\\");
    if (!is_number && (logging.as_json || !*value || strpbrk(line->str + start, " =\\")))
        g_string_append_c(g_string_insert_c(line, (gssize)start, '"'), '"');
}

static void pairs_append(GString *line, const char *const *pairs)
{
    while (*pairs) {
        const char *key = *pairs++;
        bool is_number = *pairs == log_number_mark;
        pairs += is_number;
        const char *value = *pairs++;
        if (value)
            pair_append(line, key, value, is_number);
    }
}

void log_write(const char *level, const char *const *pairs)
{
    g_autoptr(GString) line = g_string_sized_new(256);
    pair_append(line, "time", timestamp_format(clock_wall_ms()).text, false);
    pair_append(line, "level", level, false);
    if (logging.daemon)
        pair_append(line, "daemon", logging.daemon, false);
    pairs_append(line, pairs);
    g_string_append(line, logging.as_json ? "}\n" : "\n");
    fputs(line->str, stderr);
}

/* JSON has no NaN and no infinity, so their pairs are left out. */
const char *log_format_number(char text[static 32], double number)
{
    return isfinite(number) ? g_ascii_formatd(text, 32, "%.15g", number) : NULL;
}
