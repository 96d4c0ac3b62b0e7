/* What every unit test needs: cmocka, and the public data if it is there. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* The path of a public data file. Skips the test if it is absent. */
static inline char *unit_data_path(const char *name)
{
    const char *root = g_getenv("FLAGFALL_DATA");
    char *path = g_build_filename(root ? root : "../shared/data", name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_clear_pointer(&path, g_free);
        skip();
    }
    return path;
}
