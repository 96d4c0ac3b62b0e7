/* Fills C's constants into SQL functions, and repeats the per-owner ones for each schema. */
#include "io/postgres/functions.h"

#include "api/domain/fix.h"
#include "api/domain/market_limits.h"
#include "api/domain/search_terms.h"
#include "api/domain/zone.h"
#include "api/json.h"
#include "base/daemon_table.h"

static char *default_vehicle_json(void)
{
    json_auto_t *vehicle = schema_write(&vehicle_schema, &default_vehicle);
    return json_text(vehicle);
}

/* The role and the schema of each daemon, as a query: VALUES ('flagfall_geo', 'geo'), ... */
static char *daemons_as_values(void)
{
    GString *query = g_string_new("VALUES ");
    for (const struct daemon_row *row = daemon_table; row->name; row++)
        g_string_append_printf(query, "%s('%s', nullif('%s', ''))", row == daemon_table ? "" : ", ",
                               row->role, row->schema ?: "");
    return g_string_free(query, false);
}

#define NUMBER(constant)                                   \
    {                                                      \
        "@" #constant "@", g_strdup_printf("%d", constant) \
    }

static void constants_fill(GString *text)
{
    const struct {
        const char *name;
        char *value;
    } constants[] = {
        NUMBER(ZONE_QUEUE_MAX),
        NUMBER(FIX_AHEAD_MAX_MS),
        NUMBER(AT_PLACE_M),
        NUMBER(TRAIL_BACKLOG_MS),
        NUMBER(ENDED_SPANS_MAX),
        NUMBER(TIME_SIZE),
        NUMBER(DEGREES_SIZE),
        NUMBER(STEPS_PER_DEGREE),
        NUMBER(TRAIL_TIME_OFFSET),
        NUMBER(TRAIL_LAT_OFFSET),
        NUMBER(TRAIL_LON_OFFSET),
        NUMBER(TRAIL_FIX_SIZE),
        { "@DEFAULT_VEHICLE@", default_vehicle_json() },
        NUMBER(TICKET_TYPES_MAX),
        NUMBER(PAYMENT_ATTEMPT_MAX_S),
        NUMBER(DRIVER_OFFERS_MAX),
        { "@DAEMONS@", daemons_as_values() },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        g_string_replace(text, constants[i].name, constants[i].value, 0);
        g_free(constants[i].value);
    }
}

/* A function that differs only in whose tables it uses is written once, for the schema OWNER. */
static void append_for_each_owner(GString *text, const char *template)
{
    for (const struct daemon_row *row = daemon_table; row->name; row++) {
        if (!row->schema)
            continue;
        g_autofree char *prefix = g_strconcat(row->schema, ".", NULL);
        g_string_append(text, template);
        g_string_replace(text, "OWNER.", prefix, 0);
    }
}

char *sql_functions_text(const struct embedded *file)
{
    GString *text = g_string_new(NULL);
    if (g_str_has_prefix(file->name, "functions/each_owner/"))
        append_for_each_owner(text, file->text);
    else
        g_string_append(text, file->text);
    constants_fill(text);
    return g_string_free(text, false);
}
