/* Chooses a journey's terms: its tariff or flat fare, its discount, and its zones' surcharges. */
#include "fares/price.h"

#include "fares/fare.h"

/* The passengers that a vehicle of each class is counted on to take. */
static const int64_t usual_seats[CLASS_COUNT] = {
    [CLASS_STANDARD] = SEATS_DEFAULT,
    [CLASS_COMFORT] = SEATS_DEFAULT,
    [CLASS_PREMIUM] = SEATS_DEFAULT,
    [CLASS_VAN] = 6,
    [CLASS_MOTORBIKE] = 1,
};

/* A party too large for a car has asked for a van, whether or not it says so. */
static int journey_class(const struct journey *journey)
{
    bool needs_van = journey->vehicle_class == NO_CHOICE && journey->seats > SEATS_DEFAULT;
    return needs_van ? CLASS_VAN : journey->vehicle_class;
}

/* A pooled rider's discount pays for the seats that they leave to others, so a party that fills the
 * vehicle gets none. */
static struct pool_terms journey_pool_terms(const struct city_settings *city,
                                            const struct journey *journey)
{
    int class = journey_class(journey);
    struct pool_terms terms = city->pool;
    if (journey->seats >= (class == NO_CHOICE ? SEATS_DEFAULT : usual_seats[class]))
        terms.discount_percent = 0;
    return terms;
}

static const struct tariff *city_tariff(const struct city_settings *city, int vehicle_class)
{
    const struct class_tariff *tariffs = city->class_tariffs.items;
    for (size_t i = 0; i < city->class_tariffs.count; i++)
        if (tariffs[i].vehicle_class == vehicle_class)
            return &tariffs[i].tariff;
    return &city->tariff;
}

static bool zones_include(struct list zones, const char *id)
{
    for (size_t i = 0; i < zones.count; i++)
        if (strcmp(((const struct zone_terms *)zones.items)[i].id, id) == 0)
            return true;
    return false;
}

/* Returns the lowest flat fare that a zone at one end of a ride has for its other end, or
 * INT64_MAX. */
static int64_t end_flat_fare(struct list here, struct list there, bool there_is_in_city)
{
    const struct zone_terms *zones = here.items;
    int64_t lowest = INT64_MAX;
    for (const struct zone_terms *zone = zones; zone < zones + here.count; zone++)
        if (zone->flat_fare &&
            (zone->flat_fare_zone ? zones_include(there, zone->flat_fare_zone)
                                  : there_is_in_city && !zones_include(there, zone->id)))
            lowest = MIN(lowest, zone->flat_fare);
    return lowest;
}

/* Returns 0 if no flat fare applies. */
static int64_t journey_flat_fare(const struct journey *journey)
{
    int64_t lowest =
        MIN(end_flat_fare(journey->pickup_zones, journey->dropoff_zones, journey->ends_in_city),
            end_flat_fare(journey->dropoff_zones, journey->pickup_zones, true));
    return lowest == INT64_MAX || journey->product == PRODUCT_DELIVERY ? 0 : lowest;
}

static double sample_fare(const struct tariff *tariff)
{
    enum { SAMPLE_M = 20000, SAMPLE_S = 1800 };
    json_auto_t *lines =
        fare_lines(&(struct fare_terms){ *tariff, .surge = 1 }, SAMPLE_M, SAMPLE_S);
    return (double)fare_total(lines);
}

/* A zone's flat fare is set for the city's own tariff. A class with another tariff pays it in
 * proportion. The proportion is that of one sample ride, so that the class's fare is flat too. */
static int64_t flat_fare_for(int64_t flat, const struct tariff *tariff,
                             const struct tariff *standard)
{
    double usual = flat ? sample_fare(standard) : 0;
    if (usual == 0)
        return flat;
    return llround(CLAMP((double)flat * (sample_fare(tariff) / usual), 1, 1e12));
}

static void surcharges_add(json_t *surcharges, struct list zones, bool at_pickup)
{
    for (size_t i = 0; i < zones.count; i++) {
        const struct zone_terms *zone = (const struct zone_terms *)zones.items + i;
        json_int_t amount = at_pickup ? zone->surcharge : zone->dropoff_surcharge;
        if (amount)
            json_array_append_new(surcharges,
                                  json_pack("{s:s, s:I, s:o*}", "name", zone->name, "amount",
                                            amount, "at_dropoff", at_pickup ? NULL : json_true()));
    }
}

static json_t *bidding_json(const struct dispatch_rules *rules, int64_t fare)
{
    return json_pack("{s:I, s:I, s:I}", "price", (json_int_t)fare, "min",
                     (json_int_t)((fare * rules->bid_min_percent + 99) / 100), "max",
                     (json_int_t)(fare * rules->bid_max_percent / 100));
}

json_t *price_json(const struct city_settings *city, const struct journey *journey)
{
    const struct tariff *tariff = city_tariff(city, journey_class(journey));
    struct pool_terms pool = journey_pool_terms(city, journey);
    bool pooled = journey->product == PRODUCT_POOL;
    bool alone = journey->product == PRODUCT_RIDE;
    /* There is no bidding at a rank or an airport, where it would let any driver jump the queue. */
    bool bid_for = alone && city->dispatch.mode == DISPATCH_BID && !journey->rank;
    int64_t flat = flat_fare_for(journey_flat_fare(journey), tariff, &city->tariff);
    bool metered = alone && !bid_for && !flat && tariff->pricing == PRICING_METERED;
    double surge = flat ? 1 : journey->surge;

    json_t *surcharges = json_array();
    surcharges_add(surcharges, journey->pickup_zones, true);
    surcharges_add(surcharges, journey->dropoff_zones, false);
    struct fare_terms terms = { *tariff, flat, .surge = surge, .surcharges = surcharges,
                                .discount_percent = pooled ? pool.discount_percent : 0 };
    json_auto_t *lines = fare_lines(&terms, journey->distance_m, journey->duration_s);
    json_int_t amount = fare_total(lines);
    /* Only a trip that `varies` is billed again as it takes its steps, which spares all others. */
    bool varies = bid_for || tariff->waiting_per_minute;
    json_t *billing =
        json_pack("{s:o, s:o, s:o*, s:o*}", "tariff", schema_write(&tariff_schema, tariff),
                  "surcharges", surcharges, "fixed", flat ? json_integer(flat) : NULL, "varies",
                  varies ? json_true() : NULL);
    return json_pack(
        "{s:{s:I, s:s}, s:f, s:s, s:I, s:I, s:o*, s:o*, s:o*, s:o}", "fare", "amount", amount,
        "currency", city->currency, "surge", surge, "pricing", pricings[metered], "distance_m",
        (json_int_t)journey->distance_m, "duration_s", (json_int_t)journey->duration_s, "pool",
        pooled ? schema_write(&pool_terms_schema, &pool) : NULL, "delivery",
        journey->product == PRODUCT_DELIVERY ? schema_write(&delivery_terms_schema, &city->delivery)
                                             : NULL,
        "bidding", bid_for ? bidding_json(&city->dispatch, amount) : NULL, "billing", billing);
}

void price_set_by_rider(json_t *price, int64_t amount)
{
    json_auto_t *named =
        json_pack("{s:{s:I}, s:f, s:{s:I}, s:{s:I, s:[]}}", "fare", "amount", (json_int_t)amount,
                  "surge", 1.0, "bidding", "price", (json_int_t)amount, "billing", "fixed",
                  (json_int_t)amount, "surcharges");
    json_object_update_recursive(price, named);
}
