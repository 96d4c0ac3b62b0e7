/* Text files, such as SQL and Lua, that the build compiles into a program (cmake/embed.cmake). */
#pragma once

/* A table is sorted by name and ends with a zeroed row. */
struct embedded {
    const char *name;
    const char *text;
};

/* Returns the named file. It is a bug if there is none. */
const struct embedded *embedded_find(const struct embedded *table, const char *name);
