/* Draws each trip's product, whether its rider cancels or fails to show, and for a delivery its
 * merchant and preparation time. */
#include "replay/bookings.h"

#include "base/clock.h"
#include "replay/run.h"

/* These are seconds of the recorded day. */
enum { PATIENCE_MAX_S = 180, MERCHANT_ANSWER_MAX_S = 60 };

#define RIDER_CANCELS 0.04
#define RIDER_STAYS_AWAY 0.015
#define MERCHANT_REFUSES 0.03

static const enum product mix[] = { PRODUCT_RIDE, PRODUCT_RIDE, PRODUCT_POOL, PRODUCT_DELIVERY };

/* This generator is separate from the fleet's, whose draws come in an order that depends on
 * timing. */
static GRand *booking_random;
static struct point *merchants;

struct point bookings_random_pickup(GRand *random)
{
    return trip_file_at(run.file, g_rand_int_range(random, 0, (int)run.file->trips->len))->pickup;
}

void bookings_init(void)
{
    booking_random = g_rand_new_with_seed(settings.seed);
    merchants = g_new(struct point, settings.merchants);
    for (int64_t i = 0; i < settings.merchants; i++)
        merchants[i] = bookings_random_pickup(booking_random);
}

static int64_t merchant_nearest(struct point point)
{
    int64_t nearest = 0;
    for (int64_t i = 1; i < settings.merchants; i++)
        if (point_distance_m(point, merchants[i]) < point_distance_m(point, merchants[nearest]))
            nearest = i;
    return nearest;
}

static int64_t random_ms(double least_s, double most_s)
{
    return replay_ms(g_rand_double_range(booking_random, least_s, most_s));
}

static void plan_make_order(struct booking_plan *plan, size_t number)
{
    struct order *order = &plan->order;
    int64_t merchant = merchant_nearest(plan->pickup);
    plan->pickup = merchants[merchant];
    plan->seats = 1;
    g_snprintf(order->merchant_id, sizeof order->merchant_id, "%s-merchant-%d", run.name,
               (int)merchant + 1);
    order->number = number;
    order->refused = g_rand_double(booking_random) < MERCHANT_REFUSES;
    order->answer_ms = random_ms(0, MERCHANT_ANSWER_MAX_S);
    order->ready_at_ms = clock_wall_ms() + random_ms(PREPARATION_LEAST_S, PREPARATION_MOST_S);
}

static void plan_add_failures(struct booking_plan *plan)
{
    if (g_rand_double(booking_random) < RIDER_CANCELS)
        plan->cancel_after_ms = 1 + random_ms(0, PATIENCE_MAX_S);
    if (plan->product != PRODUCT_DELIVERY)
        plan->stays_away = g_rand_double(booking_random) < RIDER_STAYS_AWAY;
}

struct booking_plan bookings_plan(size_t index)
{
    const struct trip_record *trip = trip_file_at(run.file, index);
    struct booking_plan plan = { "", trip->pickup, trip->dropoff, trip->passengers, run.product };
    g_snprintf(plan.rider_id, sizeof plan.rider_id, "%s-rider-%zu", run.name, index + 1);
    if (run.product == PRODUCT_MIX)
        plan.product = mix[g_rand_int_range(booking_random, 0, G_N_ELEMENTS(mix))];
    if (plan.product == PRODUCT_RIDE)
        plan.ride_ms = 1 + replay_ms((double)trip->duration_s);
    if (plan.product == PRODUCT_DELIVERY)
        plan_make_order(&plan, index + 1);
    if (!settings.ideal)
        plan_add_failures(&plan);
    return plan;
}
