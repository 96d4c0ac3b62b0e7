/* Prices a meter's reading. A metered ride always pays that price. A fare that was fixed beforehand
 * gives way to it only if the ride fell well short of what was booked, and the meter is cheaper. */
#include "fares/metered_fare.h"

#include "api/domain/fix.h"
#include "fares/fare.h"

/* Less than this may be the GPS of a parked car wandering. */
enum { MOVED_M = 150 };

static int64_t reading_driven_m(const json_t *reading)
{
    return json_get_integer(reading, "seen_m") + json_get_integer(reading, "filled_m");
}

/* A ride that ended elsewhere does not pay the surcharges of its booked drop-off. It pays those of
 * the place where it did end, if the car was seen to drive there. */
static json_t *surcharges_where_it_ended(const json_t *billing, const json_t *reading)
{
    json_t *booked = json_object_get(billing, "surcharges");
    if (json_get_integer(reading, "short_m") <= AT_PLACE_M ||
        json_get_boolean(billing, "surcharges_are_fixed"))
        return json_incref(booked);

    json_t *surcharges = json_array(), *item = NULL;
    size_t index = 0;
    json_array_foreach (booked, index, item)
        if (!json_get_boolean(item, "at_dropoff"))
            json_array_append(surcharges, item);
    if (reading_driven_m(reading) > 0 && json_get_boolean(reading, "has_trail"))
        json_array_foreach (json_object_get(reading, "end_zones"), index, item)
            json_array_append_new(
                surcharges, json_pack("{s:s, s:I}", "name", json_get_text(item, "name"), "amount",
                                      (json_int_t)json_get_integer(item, "dropoff_surcharge")));
    return surcharges;
}

/* A ride falls short if less than four fifths of it was driven, and it either ended far from its
 * drop-off or drove less than half with a car that was never seen at the pickup. */
static bool ride_fell_short(const json_t *ride, const json_t *billing, const json_t *reading)
{
    const char *car = json_get_text(billing, "car");
    /* A phone that an operator has overruled is believed only if it shows the car moving. */
    if (g_strcmp0(car, "vouched") == 0 && json_get_integer(reading, "seen_m") < MOVED_M)
        return false;
    int64_t driven_m = reading_driven_m(reading), booked_m = json_get_integer(ride, "distance_m");
    double straight_m =
        point_distance_m(json_get_point(ride, "pickup"), json_get_point(ride, "dropoff"));
    bool ended_far =
        (double)json_get_integer(reading, "short_m") > fmax(AT_PLACE_M, straight_m / 5);
    bool began_elsewhere = g_strcmp0(car, "tracked") == 0 && 2 * driven_m < booked_m;
    return (ended_far || began_elsewhere) && 5 * driven_m < 4 * booked_m;
}

static json_t *meter_json(const json_t *billing, const json_t *reading, json_t *booked_m)
{
    const char *source = !json_get_boolean(reading, "has_trail")   ? "estimate"
                         : json_get_boolean(reading, "is_partial") ? "partial"
                                                                   : "trail";
    json_t *filled_m = json_object_get(reading, "filled_m");
    return json_pack("{s:I, s:O, s:s, s:O*, s:O*, s:O*}", "distance_m",
                     (json_int_t)reading_driven_m(reading), "duration_s",
                     json_object_get(reading, "duration_s"), "distance_from", source, "filled_m",
                     json_integer_value(filled_m) ? filled_m : NULL, "dropped_off_at",
                     json_object_get(billing, "dropped_off_at"), "booked_m", booked_m);
}

json_t *metered_fare(const json_t *trip, const json_t *reading)
{
    const json_t *ride = json_object_get(trip, "ride"), *billing = json_object_get(trip, "billing");
    json_auto_t *surcharges = surcharges_where_it_ended(billing, reading);
    struct fare_terms terms = fare_terms_read(ride, billing);
    terms.fixed = 0;
    terms.surcharges = surcharges;
    json_auto_t *lines =
        fare_lines(&terms, reading_driven_m(reading), json_get_integer(reading, "duration_s"));

    bool is_metered = g_strcmp0(json_get_text(ride, "pricing"), pricings[PRICING_METERED]) == 0;
    bool is_cheaper = fare_total(lines) < fare_total(json_object_get(trip, "fare_lines"));
    if (!is_metered && !(is_cheaper && ride_fell_short(ride, billing, reading)))
        return json_object();
    json_t *booked_m = is_metered ? NULL : json_object_get(ride, "distance_m");
    return json_pack("{s:O, s:o}", "lines", lines, "meter", meter_json(billing, reading, booked_m));
}
