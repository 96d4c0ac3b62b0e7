/* Counts people, and shares out each one's say among their trips. */
#include "roads/learning/witnesses.h"

#include "base/geohash.h"

enum source { RIDER, DRIVER, PLACES, SOURCES };

/* The most that the trips of one source weigh together, counted in trips. */
static const double weight_most[SOURCES] = { [RIDER] = 5, [DRIVER] = 40, [PLACES] = 20 };

/* Places are told apart by geohash cells of about 150 m. */
enum { PLACE_PRECISION = 7 };

static void people_add(uint32_t *people, uint8_t *count, size_t most, uint32_t person)
{
    for (size_t i = 0; i < *count; i++)
        if (people[i] == person)
            return;
    if (*count < most)
        people[(*count)++] = person;
}

void witnesses_add(struct witnesses *witnesses, const struct timed_trip *trip)
{
    if (witnesses_are_enough(witnesses))
        return;
    people_add(witnesses->riders, &witnesses->rider_count, TERM_RIDERS_MIN, trip->rider);
    people_add(witnesses->drivers, &witnesses->driver_count, TERM_DRIVERS_MIN, trip->driver);
}

static void *trip_source(const struct timed_trip *trip, enum source source)
{
    if (source != PLACES)
        return GUINT_TO_POINTER(source == RIDER ? trip->rider : trip->driver);
    return GSIZE_TO_POINTER(geohash_encode(trip->pickup, PLACE_PRECISION).bits * 1000003 +
                            geohash_encode(trip->dropoff, PLACE_PRECISION).bits);
}

double *trips_trust(const struct timed_trip *trips, size_t count)
{
    double *trust = g_new(double, count);
    for (enum source source = 0; source < SOURCES; source++) {
        g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
        for (size_t i = 0; i < count; i++) {
            void *key = trip_source(&trips[i], source);
            g_hash_table_insert(
                counts, key,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
        }
        for (size_t i = 0; i < count; i++) {
            size_t alike =
                GPOINTER_TO_SIZE(g_hash_table_lookup(counts, trip_source(&trips[i], source)));
            trust[i] = fmin(source == 0 ? 1 : trust[i], weight_most[source] / (double)alike);
        }
    }
    return trust;
}
