/* Draws each trip's product, its rider's whims, and for a delivery its merchant and kitchen. */
#include "replay/demand.h"

#include "base/clock.h"
#include "replay/replay.h"

/* Seconds of the recorded day. */
enum { PATIENCE_MAX_S = 180, MERCHANT_ANSWER_MAX_S = 60 };

#define RIDER_CANCELS 0.04
#define RIDER_STAYS_AWAY 0.015
#define MERCHANT_REFUSES 0.03

static const enum product mix[] = { PRODUCT_RIDE, PRODUCT_RIDE, PRODUCT_POOL, PRODUCT_DELIVERY };

/* Apart from the fleet's, which is drawn from in an order that timing decides. */
static GRand *whims;
static struct point *merchants;

struct point demand_place(GRand *random)
{
    return trip_file_at(run.file, g_rand_int_range(random, 0, (int)run.file->trips->len))->pickup;
}

void demand_open(void)
{
    whims = g_rand_new_with_seed(settings.seed);
    merchants = g_new(struct point, settings.merchants);
    for (int64_t i = 0; i < settings.merchants; i++)
        merchants[i] = demand_place(whims);
}

static int64_t merchant_nearest(struct point point)
{
    int64_t nearest = 0;
    for (int64_t i = 1; i < settings.merchants; i++)
        if (point_distance_m(point, merchants[i]) < point_distance_m(point, merchants[nearest]))
            nearest = i;
    return nearest;
}

static int64_t whim_ms(double least_s, double most_s)
{
    return replay_ms(g_rand_double_range(whims, least_s, most_s));
}

static void journey_make_order(struct journey *journey, size_t number)
{
    struct order *order = &journey->order;
    int64_t merchant = merchant_nearest(journey->pickup);
    journey->pickup = merchants[merchant];
    journey->seats = 1;
    g_snprintf(order->merchant_id, sizeof order->merchant_id, "%s-merchant-%d", run.name,
               (int)merchant + 1);
    order->number = number;
    order->refused = g_rand_double(whims) < MERCHANT_REFUSES;
    order->answer_ms = whim_ms(0, MERCHANT_ANSWER_MAX_S);
    order->ready_at_ms = clock_wall_ms() + whim_ms(PREPARATION_LEAST_S, PREPARATION_MOST_S);
}

static void journey_add_whims(struct journey *journey)
{
    if (g_rand_double(whims) < RIDER_CANCELS)
        journey->cancel_after_ms = 1 + whim_ms(0, PATIENCE_MAX_S);
    if (journey->product != PRODUCT_DELIVERY)
        journey->stays_away = g_rand_double(whims) < RIDER_STAYS_AWAY;
}

struct journey demand_journey(size_t index)
{
    const struct trip_record *trip = trip_file_at(run.file, index);
    struct journey journey = { "", trip->pickup, trip->dropoff, trip->passengers, run.product };
    g_snprintf(journey.rider_id, sizeof journey.rider_id, "%s-rider-%zu", run.name, index + 1);
    if (run.product == PRODUCT_MIX)
        journey.product = mix[g_rand_int_range(whims, 0, G_N_ELEMENTS(mix))];
    if (journey.product == PRODUCT_RIDE)
        journey.ride_ms = 1 + replay_ms((double)trip->duration_s);
    if (journey.product == PRODUCT_DELIVERY)
        journey_make_order(&journey, index + 1);
    if (!settings.ideal)
        journey_add_whims(&journey);
    return journey;
}
