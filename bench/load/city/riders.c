/* Plays the riders' apps. They look for nearby cars, or get a quote, book it, and follow the trip's
 * stream. */
#include "city/riders.h"

#include "api/json.h"
#include "base/clock.h"
#include "city/calls.h"
#include "city/settings.h"
#include "client/requests.h"
#include "crowd.h"

struct ride {
    char *headers, *trip_id;
    json_t *terms;
    int64_t booked_us;
};

/* A trip's first offer is kept apart from its ride, since a driver may see it before the rider
 * knows the trip's id. */
struct first_offer {
    int64_t seen_us;
    bool has_stream;
};

static GHashTable *first_offers; /* by trip */
static int64_t under_way, delivered;

static char *rider_headers_format(int64_t number)
{
    g_autofree char *id = g_strdup_printf(CROWD_ID_PREFIX "rider%" G_GINT64_FORMAT,
                                          number % (settings.rides * RIDE_MAX_S));
    return headers_format(ROLE_RIDER, id);
}

static void ride_end(struct ride *ride)
{
    under_way--;
    json_decref(ride->terms);
    g_free(ride->headers);
    g_free(ride->trip_id);
    g_free(ride);
}

static void ride_on_event(void *context, const char *data)
{
    delivered += strstr(data, "\"completed\"") != NULL;
}

static void ride_on_over(void *context, const char *body)
{
    struct ride *ride = context;
    const struct first_offer *offer = g_hash_table_lookup(first_offers, ride->trip_id);
    if (offer)
        results_add_offer(offer->has_stream, ride->booked_us, offer->seen_us);
    g_hash_table_remove(first_offers, ride->trip_id);
    ride_end(ride);
}

/* Returns the `id` of a reply, which the caller must g_free(), or NULL if the call failed. */
static char *reply_id(const char *body)
{
    json_auto_t *reply = body ? json_loads(body, 0, NULL) : NULL;
    return g_strdup(json_get_text(reply, "id"));
}

static void ride_on_booked(void *context, const char *body)
{
    struct ride *ride = context;
    ride->trip_id = reply_id(body);
    if (!ride->trip_id) {
        ride_end(ride);
        return;
    }
    g_autofree char *path = g_strdup_printf("/v1/trips/%s/stream", ride->trip_id);
    calls_place((struct call){ CALL_RIDER_STREAM, clock_steady_us(),
                               get_format(path, ride->headers), ride, ride_on_over,
                               ride_on_event });
}

static void ride_on_quoted(void *context, const char *body)
{
    struct ride *ride = context;
    g_autofree char *quote_id = reply_id(body);
    if (!quote_id) {
        ride_end(ride);
        return;
    }
    json_object_set_new(ride->terms, "quote_id", json_string(quote_id));
    ride->booked_us = clock_steady_us();
    calls_place((struct call){ CALL_BOOK, ride->booked_us,
                               post_format("/v1/ride-requests", ride->headers, ride->terms), ride,
                               ride_on_booked });
}

void riders_open(void)
{
    first_offers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void rider_search(int64_t number, int64_t due_us)
{
    struct point spot = crowd_spot(settings.drivers + number);
    g_autofree char *path = g_strdup_printf("/v1/nearby?lat=%.6f&lon=%.6f", spot.lat, spot.lon);
    g_autofree char *headers = rider_headers_format(number);
    calls_place((struct call){ CALL_SEARCH, due_us, get_format(path, headers) });
}

/* Each ride ends where the next begins. */
void rider_ride(int64_t number, int64_t due_us)
{
    int64_t spot = settings.drivers + number;
    struct ride *ride = g_new0(struct ride, 1);
    ride->headers = rider_headers_format(number);
    ride->terms = json_pack("{s:o, s:o}", "pickup", json_point(crowd_spot(spot)), "dropoff",
                            json_point(crowd_spot(spot + 1)));
    under_way++;
    calls_place((struct call){ CALL_QUOTE, due_us,
                               post_format("/v1/quotes", ride->headers, ride->terms), ride,
                               ride_on_quoted });
}

void rider_note_offer(const char *trip_id, bool has_stream)
{
    struct first_offer offer = { clock_steady_us(), has_stream };
    if (!g_hash_table_contains(first_offers, trip_id))
        g_hash_table_insert(first_offers, g_strdup(trip_id), g_memdup2(&offer, sizeof offer));
}

int64_t riders_under_way(void)
{
    return under_way;
}

int64_t riders_delivered(void)
{
    return delivered;
}
