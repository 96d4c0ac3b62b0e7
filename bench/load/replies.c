/* Writes each reply to a file, for a benchmark that needs its ids or must judge it. */
#include <stdio.h>

#include "base/settings.h"
#include "load.h"

static FILE *file;

void replies_open(void)
{
    if (settings.replies && !(file = fopen(settings.replies, "we")))
        settings_refuse("replies", "must name a file that can be written");
}

void replies_add(int64_t number, int status, const GString *body)
{
    if (file)
        fprintf(file, "%" G_GINT64_FORMAT " %d %s\n", number, status,
                g_strdelimit(body->str, "\r\n", ' '));
}

void replies_close(void)
{
    if (file && fclose(file) != 0)
        settings_refuse("replies", "must name a file that can be written");
}
