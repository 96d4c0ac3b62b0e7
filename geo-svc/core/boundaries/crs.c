/* Every spelling that publishers use. */
#include "core/boundaries/crs.h"

/* The names come as "EPSG:4326", as URNs and as URLs. EPSG 4979 is 4326 with heights. */
bool crs_is_wgs84(const char *name)
{
    static const char *const codes[] = { "CRS84", "CRS84h", "WGS84", "84", "4326", "4979" };
    const char *code = name + strlen(name);
    while (code > name && g_ascii_isalnum(code[-1]))
        code--;
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (g_ascii_strcasecmp(code, codes[i]) == 0)
            return true;
    return false;
}

char *crs_name(const json_t *crs)
{
    const json_t *properties = json_object_get(crs, "properties");
    const json_t *code = json_object_get(properties, "code");
    if (json_is_integer(code))
        return g_strdup_printf("EPSG:%" JSON_INTEGER_FORMAT, json_integer_value(code));
    const json_t *names[] = { crs, json_object_get(properties, "name"), code,
                              json_object_get(properties, "href") };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (json_is_string(names[i]))
            return g_strdup(json_string_value(names[i]));
    return NULL;
}
