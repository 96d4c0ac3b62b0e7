/* Reads zones' aliases and rules from the system's zone files, since GLib exposes neither. */
#include "base/formats/time_zone.h"

#include <stdio.h>

/* Reads a file from the folder where GLib looks for zones. Returns NULL, or bytes to g_free(). */
static char *zone_file_read(const char *name, size_t *length)
{
    g_autofree char *path =
        g_build_filename(g_getenv("TZDIR") ?: "/usr/share/zoneinfo", name, NULL);
    char *bytes = NULL;
    g_file_get_contents(path, &bytes, length, NULL);
    return bytes;
}

/* tzdata.zi has a line "L PRESENT OLD" for each alias, even where the alias has no file. */
static void *aliases_read(void *unused)
{
    GHashTable *aliases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *text = zone_file_read("tzdata.zi", NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", 0);
    for (char **line = lines; *line; line++) {
        char present[65];
        char old[65];
        if (sscanf(*line, "L %64s %64s", present, old) == 2)
            g_hash_table_insert(aliases, g_strdup(old), g_strdup(present));
    }
    return aliases;
}

const char *time_zone_present_name(const char *name)
{
    static GOnce aliases = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&aliases, aliases_read, NULL), name) ?: name;
}

GTimeZone *time_zone_new(const char *name)
{
    return g_time_zone_new_identifier(name)
               ?: g_time_zone_new_identifier(time_zone_present_name(name));
}

int64_t time_zone_offset_s(GTimeZone *zone, int64_t unix_s)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, unix_s));
}

/* A zone's file ends with its rule, on a line of its own (RFC 8536). */
char *time_zone_rule(const char *name)
{
    size_t length = 0;
    g_autofree char *bytes = zone_file_read(time_zone_present_name(name), &length);
    const char *before = length > 0 ? memrchr(bytes, '\n', length - 1) : NULL;
    return before && before[1] != '\n' ? g_strndup(before + 1, strcspn(before + 1, "\n")) : NULL;
}
