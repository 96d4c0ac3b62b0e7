/* geo-svc's own settings, which main.c describes and loads. */
#pragma once

#include "base/clock.h"

extern struct geo_settings {
    int64_t fresh_s, trail_days;
    const char *public_url;
    const char *kafka_location_topic;
} settings;

/* A driver whose last fix is older than this no longer counts as reporting. */
static inline int64_t fresh_cutoff_ms(void)
{
    return clock_wall_ms() - settings.fresh_s * 1000;
}
