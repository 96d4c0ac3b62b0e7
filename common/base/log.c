/* Formats log lines so that no value can forge a pair or a line. */
#include "base/log.h"

#include <glib.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/timestamp.h"

static void log_append_pair(GString *line, const char *key, const char *value)
{
    g_autofree char *escaped = g_strescape(value, NULL);
    const char *quote = !*escaped || strpbrk(escaped, " =\\") ? "\"" : "";
    g_string_append_printf(line, " %s=%s%s%s", key, quote, escaped, quote);
}

void log_write(const char *level, const char *const *pairs)
{
    g_autoptr(GString) line = g_string_sized_new(256);
    g_string_printf(line, "time=%s level=%s", timestamp_format(clock_wall_ms()).text, level);
    for (; pairs[0]; pairs += 2)
        if (pairs[1])
            log_append_pair(line, pairs[0], pairs[1]);
    g_string_append_c(line, '\n');
    fputs(line->str, stderr);
}

const char *log_format_number(char text[static 32], double number)
{
    return g_ascii_formatd(text, 32, "%.15g", number);
}
