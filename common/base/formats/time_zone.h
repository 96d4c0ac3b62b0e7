/* Time zones by their IANA names. Browsers still report old names, such as Asia/Saigon, for which
 * some systems and some builds of PostgreSQL have no file. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returns NULL if the system knows the zone neither by this name nor by its present one. */
GTimeZone *time_zone_new(const char *name);

/* How far the zone's clocks are ahead of UTC at that moment. */
int64_t time_zone_offset_s(GTimeZone *zone, int64_t unix_s);

/* Returns Asia/Ho_Chi_Minh for Asia/Saigon. A name that is not an alias is returned as it is. */
const char *time_zone_present_name(const char *name);

/* Returns the rule that the zone's clocks now follow, in the form of POSIX's TZ variable, such as
 * "CET-1CEST,M3.5.0,M10.5.0/3", or NULL if it is unknown. The caller frees it with g_free(). */
char *time_zone_rule(const char *name);
