/* Time zones by their IANA names. Browsers still report old names, such as Asia/Saigon, for which
 * some systems and some builds of PostgreSQL have no file. */
#pragma once

#include <glib.h>

/* NULL if the system knows the zone by neither this name nor its present one. */
GTimeZone *time_zone_new(const char *name);

/* Asia/Ho_Chi_Minh for Asia/Saigon. A name that is no alias comes back as it is. */
const char *time_zone_present_name(const char *name);

/* The rule that the zone's clocks now follow, as in POSIX's TZ: "CET-1CEST,M3.5.0,M10.5.0/3".
 * For g_free(), or NULL. */
char *time_zone_rule(const char *name);
