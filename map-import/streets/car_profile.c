/* The speeds are those of a clear road. Completed trips correct them later. Lanes that only buses
 * and licensed taxis may use count as closed, since not every car of a fleet is a licensed taxi. */
#include "map-import/streets/car_profile.h"

static const struct highway {
    const char *values;
    enum street_class street_class;
    double speed_kmh;
} highways[] = {
    { "residential unclassified road", STREET_MINOR, 25 },
    { "service", STREET_SERVICE, 12 },
    { "living_street", STREET_MINOR, 10 },
    { "tertiary", STREET_TERTIARY, 40 },
    { "tertiary_link", STREET_TERTIARY, 20 },
    { "secondary", STREET_SECONDARY, 55 },
    { "secondary_link", STREET_SECONDARY, 25 },
    { "primary", STREET_MAJOR, 65 },
    { "primary_link", STREET_MAJOR, 30 },
    { "trunk", STREET_MAJOR, 85 },
    { "trunk_link", STREET_MAJOR, 40 },
    { "motorway", STREET_MOTORWAY, 90 },
    { "motorway_link", STREET_MOTORWAY, 45 },
};

/* These are for cars only where a tag says so. */
static const struct highway byway = { "track pedestrian path busway", STREET_SERVICE, 10 };
static const struct highway ferry = { "ferry shuttle_train", STREET_FERRY, 12 };

/* The most specific comes first. */
static const char *const vehicle_keys[] = { "motorcar", "motor_vehicle", "vehicle", "access" };

/* Traffic averages this share of a speed limit. */
static const double share_of_limit = 0.8;

static const char *tag_with_suffix(const char *const *tags, const char *key, const char *suffix)
{
    char name[40];
    g_strlcpy(name, key, sizeof name);
    g_strlcat(name, suffix, sizeof name);
    return osm_tag(tags, name);
}

/* Of a list such as "agricultural;destination", the freest counts. */
static enum access access_from_value(const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, ";", 0);
    enum access freest = ACCESS_CLOSED;
    for (char **part = parts; *part; part++) {
        if (osm_value_is(g_strstrip(*part), "private destination delivery customers permit "
                                            "residents employees restricted discouraged hov"))
            freest = MAX(freest, ACCESS_RESTRICTED);
        else if (!osm_value_is(*part, "no agricultural forestry emergency military official psv "
                                      "bus taxi foot bicycle"))
            freest = ACCESS_OPEN;
    }
    return freest;
}

/* Goes by the first `key_count` of the vehicle keys, and returns `otherwise` if none is there. */
static enum access access_from_tags(const char *const *tags, const char *direction,
                                    size_t key_count, enum access otherwise)
{
    for (size_t i = 0; i < key_count; i++) {
        const char *value =
            tag_with_suffix(tags, vehicle_keys[i], direction) ?: osm_tag(tags, vehicle_keys[i]);
        if (value)
            return access_from_value(value);
    }
    return otherwise;
}

static const struct highway *highway_from_tags(const char *const *tags)
{
    const char *value = osm_tag(tags, "highway");
    for (size_t i = 0; value && i < G_N_ELEMENTS(highways); i++)
        if (osm_value_is(value, highways[i].values))
            return &highways[i];
    const struct highway *other = osm_value_is(osm_tag(tags, "route"), ferry.values) ? &ferry
                                  : osm_value_is(value, byway.values)                ? &byway
                                                                                     : NULL;
    return other && access_from_tags(tags, "", 2, ACCESS_CLOSED) ? other : NULL;
}

/* Reads "50", "30 mph" or "DE:zone30". Returns 0 for a value that gives no figure. */
static double limit_kmh(const char *value)
{
    static const struct {
        const char *word;
        double kmh;
    } named[] = { { "walk", 7 },   { "living_street", 15 }, { "urban", 50 },
                  { "rural", 90 }, { "motorway", 120 },     { "none", 140 } };
    if (!value)
        return 0;
    char *unit = NULL;
    double limit = g_ascii_strtod(value + strcspn(value, G_CSET_DIGITS), &unit);
    unit += strspn(unit, " ");
    limit *= g_ascii_strncasecmp(unit, "mph", 3) == 0 ? 1.609344
             : g_str_has_prefix(unit, "knots")        ? 1.852
                                                      : 1;
    for (size_t i = 0; limit == 0 && i < G_N_ELEMENTS(named); i++)
        limit = strstr(value, named[i].word) ? named[i].kmh : 0;
    return limit >= 1 && limit <= 200 ? limit : 0;
}

static double surface_most_kmh(const char *surface)
{
    if (osm_value_is(surface, "earth grass mud sand rocky"))
        return 20;
    if (osm_value_is(surface, "cobblestone unhewn_cobblestone clay"))
        return 30;
    return osm_value_is(surface, "sett unpaved gravel dirt ground pebblestone") ? 40 : INFINITY;
}

static float street_speed_mps(const char *const *tags, const struct highway *highway,
                              const char *direction)
{
    double limit =
        limit_kmh(tag_with_suffix(tags, "maxspeed", direction) ?: osm_tag(tags, "maxspeed"));
    double kmh = limit > 0 ? share_of_limit * limit : highway->speed_kmh;
    if (osm_value_is(osm_tag(tags, "service"), "driveway parking_aisle drive-through alley"))
        kmh = fmin(kmh, 8);
    return (float)(fmin(kmh, surface_most_kmh(osm_tag(tags, "surface"))) / 3.6);
}

static void street_apply_one_way(struct street *street, const char *const *tags)
{
    const char *value = osm_tag(tags, "oneway:motorcar")
                            ?: osm_tag(tags, "oneway:motor_vehicle")
                                   ?: osm_tag(tags, "oneway:vehicle") ?: osm_tag(tags, "oneway");
    bool is_implied = osm_value_is(osm_tag(tags, "junction"), "roundabout circular") ||
                      osm_value_is(osm_tag(tags, "highway"), "motorway");
    if (value ? osm_value_is(value, "yes true 1 reversible") : is_implied)
        street->access[1] = ACCESS_CLOSED;
    if (osm_value_is(value, "-1 reverse reversible"))
        street->access[0] = ACCESS_CLOSED;
}

/* Reads "2.1", "2,1 m", "7 ft" or 6'6". Returns 0 for a value that gives no figure. */
static double size_m(const char *value)
{
    g_autofree char *plain = g_strdelimit(g_strdup(value), ",", '.');
    char *unit = NULL;
    double size = g_ascii_strtod(plain, &unit);
    unit += strspn(unit, " ");
    if (*unit != '\'' && *unit != 'f')
        return size;
    return 0.3048 * size + 0.0254 * g_ascii_strtod(unit + strcspn(unit, G_CSET_DIGITS), NULL);
}

/* A size under half a metre is a mapper's slip. */
static bool size_stops_cars(const char *const *tags)
{
    static const struct {
        const char *key;
        double car_m;
    } sizes[] = { { "maxwidth", 1.8 },
                  { "maxwidth:physical", 1.8 },
                  { "maxheight", 1.7 },
                  { "maxheight:physical", 1.7 } };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const char *value = osm_tag(tags, sizes[i].key);
        double most_m = value ? size_m(value) : 0;
        if (most_m >= 0.5 && most_m < sizes[i].car_m)
            return true;
    }
    return false;
}

/* The most freedom that the way's build and purpose leave, whatever its access tags say. */
static enum access street_access_most(const char *const *tags, const struct highway *highway)
{
    if (osm_value_is(osm_tag(tags, "area"), "yes") ||
        osm_value_is(osm_tag(tags, "service"), "emergency_access") ||
        osm_value_is(osm_tag(tags, "smoothness"), "impassable") ||
        osm_value_is(osm_tag(tags, "impassable"), "yes") || size_stops_cars(tags))
        return ACCESS_CLOSED;
    bool is_last_resort = highway == &ferry || osm_value_is(osm_tag(tags, "hov"), "designated") ||
                          osm_value_is(osm_tag(tags, "service"), "bus");
    return is_last_resort ? ACCESS_RESTRICTED : ACCESS_OPEN;
}

struct street street_from_tags(const char *const *tags)
{
    static const char *const directions[] = { ":forward", ":backward" };
    const struct highway *highway = highway_from_tags(tags);
    if (!highway)
        return (struct street){ osm_tag(tags, "highway") ? WAY_NOT_FOR_CARS : WAY_NOT_A_STREET };
    const char *name = osm_tag(tags, "name") ?: osm_tag(tags, "ref");
    struct street street = { .street_class = highway->street_class,
                             .is_tunnel = osm_value_is(osm_tag(tags, "tunnel"), "yes"),
                             .name_hash = name ? 1 + g_str_hash(name) % UINT16_MAX : 0 };
    enum access most = street_access_most(tags, highway);
    for (int i = 0; i < 2; i++) {
        enum access tagged =
            access_from_tags(tags, directions[i], G_N_ELEMENTS(vehicle_keys), ACCESS_OPEN);
        street.access[i] = MIN(most, tagged);
        street.speed_mps[i] = street_speed_mps(tags, highway, directions[i]);
    }
    street_apply_one_way(&street, tags);
    street.verdict = street.access[0] || street.access[1] ? WAY_DRIVABLE : WAY_CLOSED;
    return street;
}

static enum access barrier_access(const char *const *tags)
{
    const char *barrier = osm_tag(tags, "barrier");
    if (osm_value_is(osm_tag(tags, "bollard"), "rising") ||
        osm_value_is(osm_tag(tags, "locked"), "yes"))
        return ACCESS_RESTRICTED;
    /* Mappers put a crossing's kerbs on the street's own node, where they stop no car. */
    if (osm_value_is(barrier, "kerb"))
        return osm_value_is(osm_tag(tags, "kerb"), "raised") && !osm_tag(tags, "highway")
                   ? ACCESS_CLOSED
                   : ACCESS_OPEN;
    return !barrier || osm_value_is(barrier, "no gate lift_gate swing_gate sliding_gate bump_gate "
                                             "entrance arch sally_port toll_booth border_control "
                                             "checkpoint cattle_grid height_restrictor")
               ? ACCESS_OPEN
               : ACCESS_CLOSED;
}

enum access node_access(const char *const *tags)
{
    if (!*tags)
        return ACCESS_OPEN;
    return osm_tag(tags, "barrier") && size_stops_cars(tags)
               ? ACCESS_CLOSED
               : access_from_tags(tags, "", G_N_ELEMENTS(vehicle_keys), barrier_access(tags));
}

double node_delay_s(const char *const *tags)
{
    return osm_value_is(osm_tag(tags, "highway"), "traffic_signals") ? 2 : 0;
}

/* A bend costs nothing, a right angle about 4 s, and turning round 28 s. Left and right cost the
 * same, since a file does not say on which side its country drives. */
double turn_delay_s(double degrees)
{
    return 7.5 / (1 + exp((90 - degrees) / 14)) + (degrees > 175 ? 20 : 0);
}
