/* What a driver's record and wishes mean for the trips that they are offered. */
#pragma once

#include "api/domain/city.h"
#include "core/matching/car.h"

/* Returns the time that the driver will probably take to answer an offer. */
double driver_answer_s(const struct driver *driver, const struct dispatch_rules *rules);

/* Returns the time that a rider must expect to lose, for each acceptance, by asking this driver. */
double driver_asking_s(const struct driver *driver, const struct dispatch_rules *rules);

/* Returns how much further off than another a driver may be and still go first, for having waited.
 */
double driver_seniority_s(const struct driver *driver, const struct dispatch_rules *rules);

/* What taking one more trip would mean for a car. */
struct errand {
    const char *trip_id;
    /* Where the car's work would end without the trip, and with it. In between it goes by `via`. */
    struct place from, via, to;
    bool is_detour; /* it adds much driving among the car's other stops */
    double ends_s;
};

/* Whether the errand leads towards home, if the driver is going there, and leaves them time for the
 * booking that they are reserved for. */
bool driver_wants(const struct driver *driver, const struct errand *errand,
                  const struct dispatch_rules *rules, struct travel_model *travel);
