/* flagfall zone import: sends a GeoJSON file, or some of its features, to the API as zones. */
#include "api/domain/zone.h"
#include "client.h"
#include "commands.h"
#include "import.h"

enum { DIGEST_LENGTH = 10 };

static struct {
    const char *where, *each, *name, *kind, *flat_fare_zone;
    int64_t surcharge, dropoff_surcharge, flat_fare, grace_s;
} given = { .surcharge = UNSET, .dropoff_surcharge = UNSET, .flat_fare = UNSET, .grace_s = UNSET };

static const struct setting zone_settings[] = {
    OPTION("where", given.where, "PROPERTY=VALUE: takes only the features that have it."),
    OPTION("each", given.each, "A property, each value of which names a zone. Give no ID."),
    OPTION("name", given.name, "The zone's name. A new zone's is its id, or its value of --each."),
    OPTION("kind", given.kind, "airport, rank, no_pickup or area."),
    OPTION("surcharge", given.surcharge, "Added for a pickup here, in the currency's minor unit."),
    OPTION("dropoff-surcharge", given.dropoff_surcharge, "Added for a drop-off here."),
    OPTION("flat-fare", given.flat_fare, "The fare of a ride from or to here."),
    OPTION("flat-fare-zone", given.flat_fare_zone, "The zone that such a ride's other end is in."),
    OPTION("grace-s", given.grace_s, "Seconds for which a queued driver may be away or silent."),
    { 0 },
};

/* NULL if an option is not UTF-8. */
static json_t *settings_given(void)
{
    return json_pack("{s:s*, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*}", "name", given.name, "kind",
                     given.kind, "flat_fare_zone", given.flat_fare_zone, "surcharge",
                     number_given(given.surcharge), "dropoff_surcharge",
                     number_given(given.dropoff_surcharge), "flat_fare",
                     number_given(given.flat_fare), "grace_s", number_given(given.grace_s));
}

/* For g_free(). NULL unless it is text or a number; 132 and 132.0 are the same. */
static char *property_text(const json_t *feature, const char *property)
{
    const json_t *value = json_object_get(json_object_get(feature, "properties"), property);
    if (json_is_number(value))
        return g_strdup_printf("%.16g", json_number_value(value));
    return json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value))) : NULL;
}

/* The file without its features: the rest, such as a `crs`, is still the API's to judge. */
static json_t *collection_emptied(json_t *file)
{
    json_t *collection = json_copy(file);
    json_object_set_new(collection, "features", json_array());
    return collection;
}

/* Returns whether any are left. */
static bool features_keep_wanted(json_t *features)
{
    g_auto(GStrv) wanted = g_strsplit(given.where, "=", 2);
    for (size_t i = json_array_size(features); i-- > 0;) {
        g_autofree char *value = property_text(json_array_get(features, i), wanted[0]);
        if (g_strcmp0(value, wanted[1]) != 0)
            json_array_remove(features, i);
    }
    return json_array_size(features) > 0;
}

/* For g_free(). "JFK Airport" gives jfk-airport. */
static char *slug_of(const char *ascii, size_t length_max)
{
    GString *id = g_string_new(NULL);
    for (const char *at = ascii; *at && id->len < length_max; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(id, g_ascii_tolower(*at));
        else if (id->len > 0 && !g_str_has_suffix(id->str, "-"))
            g_string_append_c(id, '-');
    return g_string_free(g_string_truncate(id, id->len - g_str_has_suffix(id->str, "-")), false);
}

/* GLib writes a question mark for each character that it has no ASCII for. */
static bool name_has_other_script(const char *name)
{
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        g_autofree char *letter = g_utf8_substring(at, 0, 1);
        g_autofree char *ascii = g_str_to_ascii(letter, "C");
        if (g_unichar_isalnum(g_utf8_get_char(at)) && strchr(ascii, '?'))
            return true;
    }
    return false;
}

static const char *stored_name(const json_t *stored, const char *id)
{
    for (size_t i = 0; i < json_array_size(stored); i++)
        if (g_strcmp0(json_get_text(json_array_get(stored, i), "id"), id) == 0)
            return json_get_text(json_array_get(stored, i), "name");
    return NULL;
}

/* For g_free(). */
static char *slug_of_name(const char *name, size_t length_max)
{
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    return slug_of(ascii, length_max);
}

/* Whether the id is that of another name which gives the same one, as "A+" is to "A". A zone that
 * an operator has renamed altogether is still the one that was imported. */
static bool id_is_taken(const char *id, const char *name, const char *holder)
{
    if (!holder)
        return false;
    g_autofree char *ours = g_str_to_ascii(name, "C");
    g_autofree char *theirs = g_str_to_ascii(holder, "C");
    g_autofree char *their_id = slug_of(theirs, ZONE_ID_MAX);
    return strcmp(their_id, id) == 0 && g_ascii_strcasecmp(ours, theirs) != 0;
}

/* For g_free(). An id is ASCII, so where that cannot tell the name from others, a digest of the
 * name does. A stored zone of that name which has the id without a digest keeps it. */
static char *id_of_name(const char *name, const json_t *stored)
{
    g_autofree char *plain = slug_of_name(name, ZONE_ID_MAX);
    const char *holder = stored_name(stored, plain);
    if (*plain && (g_strcmp0(holder, name) == 0 ||
                   (!name_has_other_script(name) && !id_is_taken(plain, name, holder))))
        return g_steal_pointer(&plain);
    g_autofree char *start = slug_of_name(name, ZONE_ID_MAX - DIGEST_LENGTH - 1);
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, composed, -1);
    return g_strdup_printf("%s-%.*s", *start ? start : "zone", DIGEST_LENGTH, digest);
}

/* Adds a feature to its zone in {id: {name, boundary}}. Returns the exit status. */
static int zones_add(json_t *zones, json_t *file, size_t index, const json_t *stored)
{
    json_t *feature = json_array_get(json_object_get(file, "features"), index);
    g_autofree char *name = property_text(feature, given.each);
    if (!name || !*name)
        return command_fail("a feature has no text or number in the property \"%s\"", given.each);
    g_autofree char *id = id_of_name(name, stored);
    if (!json_object_get(zones, id))
        json_object_set_new(
            zones, id, json_pack("{s:s, s:o}", "name", name, "boundary", collection_emptied(file)));
    const json_t *zone = json_object_get(zones, id);
    if (strcmp(json_get_text(zone, "name"), name) != 0)
        return command_fail(
            "\"%s\" and \"%s\" both give the id %s; choose another property for --each",
            json_get_text(zone, "name"), name, id);
    json_array_append(json_object_get(json_object_get(zone, "boundary"), "features"), feature);
    return EXIT_SUCCESS;
}

/* For g_free(). */
static char *zones_path(const char *city)
{
    g_autofree char *escaped = g_uri_escape_string(city, NULL, false);
    return g_strconcat("/v1/cities/", escaped, "/zones", NULL);
}

static int zone_send(const char *city, const char *id, const char *name, json_t *boundary)
{
    json_auto_t *changes = settings_given();
    if (!changes)
        return command_fail("an option is not UTF-8");
    json_object_set(changes, "boundary", boundary);
    g_autofree char *zones = zones_path(city);
    g_autofree char *zone_part = g_uri_escape_string(id, NULL, false);
    g_autofree char *path = g_strconcat(zones, "/", zone_part, NULL);
    return import_send(path, name, changes, zone_settings);
}

/* Every id is settled before the first zone is sent. */
static int zones_send_each(const char *city, json_t *file)
{
    g_autofree char *path = zones_path(city);
    struct fetch_result reply = client_call("GET", path, NULL, NULL);
    json_auto_t *stored = reply.body;
    /* Sending the first zone will say if there is no such city. */
    if (reply.status != 200 && reply.status != 404)
        return client_fail(&reply);
    json_auto_t *zones = json_object();
    for (size_t i = 0; i < json_array_size(json_object_get(file, "features")); i++)
        if (zones_add(zones, file, i, json_object_get(stored, "zones")) != EXIT_SUCCESS)
            return EXIT_FAILURE;
    const char *id = NULL;
    json_t *zone = NULL;
    json_object_foreach (zones, id, zone)
        if (zone_send(city, id, json_get_text(zone, "name"), json_object_get(zone, "boundary")))
            return command_fail("stopped at the zone %s", id);
    return EXIT_SUCCESS;
}

int zone_import_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall zone import",
        "Adds a zone whose boundary is the union of the polygons in FILE (- for standard input).\n"
        "A new zone needs a kind. One that exists keeps the settings that are not given.",
        "CITY [ID] FILE",
        { zone_settings, client_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    unsigned count = given.each ? 2 : 3;
    if (g_strv_length(operands) != count)
        return command_fail("needs a city, either a zone's id or --each, and a file; try --help");
    if (given.where && !strchr(given.where, '='))
        return command_fail("--where needs PROPERTY=VALUE");
    json_auto_t *file = boundary_load(operands[count - 1]);
    if (!file)
        return EXIT_FAILURE;
    json_t *features = json_object_get(file, "features");
    if ((given.where || given.each) && json_array_size(features) == 0)
        return command_fail("--where and --each need a FeatureCollection with features in it");
    if (given.where && !features_keep_wanted(features))
        return command_fail("no feature has %s", given.where);
    return given.each ? zones_send_each(operands[0], file)
                      : zone_send(operands[0], operands[1], operands[1], file);
}
