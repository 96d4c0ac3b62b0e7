/* Turns a driver's record and wishes into seconds, which the matcher can weigh against driving. */
#include "core/matching/driver.h"

/* Every record begins with a few usual answers, so that one refusal does not brand a newcomer. */
static const double usual_offers = 4, usual_accepted = 0.85, usual_answer_share = 1.0 / 3;

/* Seniority grows towards its most, and is half of that after `half_idle_s` of waiting. */
static const double seniority_most_s = 20, half_idle_s = 600;

/* At least this share of an errand's distance must bring a driver who is going home nearer to it.
 */
static const double homeward_share = 0.5;

/* The way to a booking is planned as this much slower than foretold, since traffic varies. */
static const double booking_caution = 1.25;

double driver_answer_s(const struct driver *driver, const struct dispatch_rules *rules)
{
    double usual_s = usual_answer_share * (double)rules->offer_s;
    return fmin((driver->answer_s + usual_offers * usual_s) / (driver->offers + usual_offers),
                (double)rules->offer_s);
}

/* Asking drivers in the order of their drive plus this figure gives the least expected wait. A near
 * driver who often says no is still worth asking first, if they say it quickly. */
double driver_asking_s(const struct driver *driver, const struct dispatch_rules *rules)
{
    double chance =
        (driver->accepted + usual_offers * usual_accepted) / (driver->offers + usual_offers);
    return driver_answer_s(driver, rules) / chance;
}

double driver_seniority_s(const struct driver *driver, const struct dispatch_rules *rules)
{
    return seniority_most_s * rules->travel_factor * driver->idle_s /
           (driver->idle_s + half_idle_s * rules->travel_factor);
}

/* A direction is a matter of straight lines. By times, a short trip towards a distant home would
 * seem to gain little, since the long way there is on faster roads. */
static bool errand_leads_home(const struct errand *errand, struct point home)
{
    struct point from = errand->from.point, via = errand->via.point, to = errand->to.point;
    double gained_m = point_distance_m(from, home) - point_distance_m(to, home);
    return !errand->is_detour &&
           gained_m >= homeward_share * (point_distance_m(from, via) + point_distance_m(via, to));
}

/* A booking is offered a search time before the car must leave for it, and should find it free. */
static bool errand_leaves_time_for(const struct errand *errand, const struct reservation *booking,
                                   const struct dispatch_rules *rules, struct travel_model *travel)
{
    double there_s =
        errand->ends_s + travel->time_s(travel, errand->to, booking->place) * rules->travel_factor;
    return booking_caution * there_s + (double)rules->search_s <= booking->in_s;
}

bool driver_wants(const struct driver *driver, const struct errand *errand,
                  const struct dispatch_rules *rules, struct travel_model *travel)
{
    const struct reservation *booking = &driver->booking;
    if (g_strcmp0(booking->trip_id, errand->trip_id) == 0)
        return true;
    return (!driver->is_going_home || errand_leads_home(errand, driver->home)) &&
           (!booking->trip_id || errand_leaves_time_for(errand, booking, rules, travel));
}
