/* geo-svc's own settings. */
#pragma once

#include <stdint.h>

extern struct geo_settings {
    int64_t fresh_s, trail_days;
    const char *public_url;
    const char *kafka_location_topic;
} settings;
