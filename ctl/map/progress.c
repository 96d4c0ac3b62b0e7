/* Draws the bar again only when its percentage or its stage changes. */
#include "map/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, HIDDEN = -1 };

static struct {
    const char *stage;
    double from, to;
    int shown_percent;
} bar = { .shown_percent = HIDDEN };

static void bar_print(int percent, const char *end)
{
    char cells[BAR_WIDTH + 1] = { 0 };
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < percent * BAR_WIDTH / 100 ? '#' : '-';
    fprintf(stderr, "[%s] %3d%%  %s%s", cells, percent, bar.stage, end);
}

void progress_begin(const char *stage, double from, double to)
{
    progress_end();
    bar.stage = stage;
    bar.from = from;
    bar.to = to;
    if (isatty(STDERR_FILENO))
        progress_show(0);
    else
        bar_print((int)(100 * from), "\n");
}

void progress_show(double share)
{
    int percent = (int)(100 * (bar.from + share * (bar.to - bar.from)));
    if (percent == bar.shown_percent || !isatty(STDERR_FILENO))
        return;
    bar.shown_percent = percent;
    bar_print(percent, "\r");
}

void progress_end(void)
{
    if (bar.shown_percent != HIDDEN)
        fputs("\033[K", stderr);
    bar.shown_percent = HIDDEN;
}
