/* A map's streets with its learned speeds applied, for every time of the week. */
#pragma once

#include "roads/hierarchy/road_metric.h"
#include "roads/speeds/speeds.h"

/* It is counted by references, as a GLib atomic box. Periods that are alike share a metric. */
struct traffic {
    struct speeds *speeds;
    struct road_metric *metrics[PERIOD_COUNT];
};

/* Takes over the speeds. `before` is the same roads' traffic until now, or NULL. Its metrics are
 * used again for each period in which no street has changed. */
struct traffic *traffic_new(const struct roads *roads, struct speeds *speeds,
                            const struct traffic *before);
void traffic_release(struct traffic *traffic);

/* What a drive that starts at some moment meets. */
struct conditions {
    const struct road_metric *metric;
    double factor; /* of all the metric's times */
};

struct conditions traffic_at(const struct traffic *traffic, struct moment moment);
