/* The way that a car really went, from fixes in any order and of any quality. */
#pragma once

#include <glib.h>

#include "core/drivers/record.h"

enum { METER_ACCURACY_MAX_M = 100 };
extern const double car_speed_max_mps;

static inline struct fix *fix_at(const GArray *fixes, size_t index)
{
    return &g_array_index(fixes, struct fix, index);
}

/* Sorts the struct fixes, and leaves only those where a car could really have been. */
void meter_drop_outliers(GArray *fixes);

/* Whether such sorted fixes have this one. */
bool meter_has(const GArray *fixes, const struct fix *fix);

/* Then makes each run of fixes about one place into their mean, which leaves the way. */
void meter_merge_stays(GArray *fixes);

double meter_distance_m(const GArray *fixes);
