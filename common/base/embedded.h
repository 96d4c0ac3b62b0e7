/* Text files that the build puts into a binary (cmake/embed.cmake). */
#pragma once

/* A table is sorted by name and ends with a zeroed row. */
struct embedded {
    const char *name;
    const char *text;
};

/* The named file, which must exist. */
const struct embedded *embedded_find(const struct embedded *table, const char *name);
