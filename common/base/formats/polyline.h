/* Writes a line in the encoded polyline format that map libraries read, at five decimals. */
#pragma once

#include <glib.h>

#include "base/point.h"

struct polyline {
    GString *text;
    long last[2];
    size_t count;
};

struct polyline polyline_begin(struct point first);

/* A point that repeats the one before it is left out. */
void polyline_add(struct polyline *line, struct point point);

/* Returns the text, for g_free(). It always has two points or more. */
char *polyline_end(struct polyline *line, struct point last);
