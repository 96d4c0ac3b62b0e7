/* The taximeter's filters. They find the path that a car really took, from fixes in any order and
 * of any quality. */
#pragma once

#include <glib.h>

#include "core/drivers/record.h"

enum { METER_ACCURACY_MAX_M = 100 };
extern const double car_speed_max_mps;

static inline struct fix *fix_at(const GArray *fixes, size_t index)
{
    return &g_array_index(fixes, struct fix, index);
}

/* Sorts an array of struct fix by time, and keeps only those where the car could really have
 * been. */
void meter_drop_outliers(GArray *fixes);

/* Whether such a sorted array has this fix. */
bool meter_has(const GArray *fixes, const struct fix *fix);

/* Replaces each run of fixes around one place by their mean, so that a standing car's jitter adds
 * no distance. It is for fixes that have no outliers. */
void meter_merge_stays(GArray *fixes);

double meter_distance_m(const GArray *fixes);
