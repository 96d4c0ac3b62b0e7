/* flagfall city import: sends a GeoJSON file and a tariff to the API. */
#include "client/api_client.h"
#include "command/command.h"
#include "import/boundary.h"

static struct {
    const char *name, *currency, *timezone, *pricing, *mode;
    int64_t base, per_km, per_minute, minimum, waiting_per_minute, cancellation_fee, offer_s,
        search_s;
} given = { .base = OPTION_UNSET,
            .per_km = OPTION_UNSET,
            .per_minute = OPTION_UNSET,
            .minimum = OPTION_UNSET,
            .waiting_per_minute = OPTION_UNSET,
            .cancellation_fee = OPTION_UNSET,
            .offer_s = OPTION_UNSET,
            .search_s = OPTION_UNSET };

static const struct setting import_settings[] = {
    OPTION("name", given.name, "The city's name. A new city's is its id."),
    OPTION("currency", given.currency, "An ISO 4217 code, such as USD."),
    OPTION("timezone", given.timezone, "An IANA zone, such as America/New_York."),
    OPTION("base", given.base, "The fare's fixed part, in the currency's minor unit (cents)."),
    OPTION("per-km", given.per_km, "The fare for each kilometre."),
    OPTION("per-minute", given.per_minute, "The fare for each minute."),
    OPTION("minimum", given.minimum, "The least fare."),
    OPTION("pricing", given.pricing, "upfront or metered."),
    OPTION("waiting-per-minute", given.waiting_per_minute, "The fee for keeping a driver waiting."),
    OPTION("cancellation-fee", given.cancellation_fee,
           "The fee for a late cancellation or a no-show."),
    OPTION("mode", given.mode, "direct, grab or bid."),
    OPTION("offer-s", given.offer_s, "Seconds that a driver has to answer."),
    OPTION("search-s", given.search_s, "Seconds until a search gives up."),
    { 0 },
};

static json_t *tariff_given(void)
{
    return json_pack("{s:o*, s:o*, s:o*, s:o*, s:s*, s:o*, s:o*}", "base",
                     option_number(given.base), "per_km", option_number(given.per_km), "per_minute",
                     option_number(given.per_minute), "minimum", option_number(given.minimum),
                     "pricing", given.pricing, "waiting_per_minute",
                     option_number(given.waiting_per_minute), "cancellation_fee",
                     option_number(given.cancellation_fee));
}

/* Returns the given options as the API's fields, or NULL if one is not UTF-8. */
static json_t *settings_given(void)
{
    return json_pack("{s:s*, s:s*, s:s*, s:o, s:{s:s*, s:o*, s:o*}}", "name", given.name,
                     "currency", given.currency, "timezone", given.timezone, "tariff",
                     tariff_given(), "dispatch", "mode", given.mode, "offer_s",
                     option_number(given.offer_s), "search_s", option_number(given.search_s));
}

int city_import_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall city import",
        "Adds a city whose boundary is the union of the polygons in FILE (- for standard input).\n"
        "A new city needs a currency, a time zone and the four parts of its fare.\n"
        "One that exists keeps the settings that are not given.",
        "ID FILE",
        { import_settings, api_client_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    if (g_strv_length(operands) != 2)
        return command_fail("needs a city's id and a file; try --help");
    json_auto_t *changes = settings_given();
    if (!changes)
        return command_fail("an option is not UTF-8");
    json_t *boundary = boundary_load(operands[1]);
    if (!boundary)
        return EXIT_FAILURE;
    json_object_set_new(changes, "boundary", boundary);
    g_autofree char *id = g_uri_escape_string(operands[0], NULL, false);
    g_autofree char *path = g_strconcat("/v1/cities/", id, NULL);
    return boundary_send(path, operands[0], changes, import_settings);
}
