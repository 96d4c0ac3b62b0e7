/* The lines in which an import tells its operator what it kept and what it skipped. */
#pragma once

#include <glib.h>

/* A list of these ends with a zeroed one. */
struct counted {
    size_t count;
    const char *what;
    const char *one; /* for a count of 1, if the words then differ */
};

/* Adds a line of what was kept and, if anything was skipped, a line of that. Counts of 0 are left
 * out. `skipped` may be NULL. */
void summary_add(GString *summary, const char *title, const struct counted *kept,
                 const struct counted *skipped);
