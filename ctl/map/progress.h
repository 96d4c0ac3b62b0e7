/* A progress bar, on standard error. Where that is no terminal, each stage gets one line. */
#pragma once

/* Begins a stage, which covers that part of the bar, from 0 to 1. */
void progress_begin(const char *stage, double from, double to);

/* Says what share of the present stage is done. */
void progress_show(double share);

/* Takes the bar away. Call it before printing anything else. */
void progress_end(void);
