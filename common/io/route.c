/* Matches a request's target against a route's path. */
#include "io/route.h"

const struct schema no_input = { 0 };

bool route_matches(const struct route *route, const char *target, GHashTable *segments)
{
    const char *pattern = route->path;
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *target++)
                return false;
            continue;
        }
        size_t name_length = strcspn(++pattern, "}");
        size_t length = strcspn(target, "/?");
        if (length == 0)
            return false;
        if (segments)
            g_hash_table_insert(segments, g_strndup(pattern, name_length),
                                g_strndup(target, length));
        pattern += name_length + 1;
        target += length;
    }
    return *target == '\0' || *target == '?';
}
