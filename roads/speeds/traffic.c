/* Customizes the hierarchy once for each set of lanes' factors that differs. */
#include "roads/speeds/traffic.h"

static struct road_metric *metrics_find(struct road_metric *const *metrics, const float *factors)
{
    for (enum period period = 0; metrics && period < PERIOD_COUNT; period++) {
        const float *known = metrics[period]->factors;
        size_t size = metrics[period]->roads->lane_count * sizeof *factors;
        if (known && factors ? memcmp(known, factors, size) == 0 : known == factors)
            return g_atomic_rc_box_acquire(metrics[period]);
    }
    return NULL;
}

struct traffic *traffic_new(const struct roads *roads, struct speeds *speeds,
                            const struct traffic *before)
{
    struct traffic *traffic = g_atomic_rc_box_new0(struct traffic);
    traffic->speeds = speeds;
    auto_hierarchy hierarchy = { 0 };
    const struct road_metric *usual = NULL; /* for the periods that have no terms of their own */
    for (enum period period = 0; period < PERIOD_COUNT; period++) {
        bool is_usual = !speeds_know_period(speeds, period);
        if (is_usual && usual) {
            traffic->metrics[period] = g_atomic_rc_box_acquire((void *)usual);
            continue;
        }
        g_autofree float *factors = speeds_lane_factors(speeds, roads, period);
        struct road_metric *metric = metrics_find(before ? before->metrics : NULL, factors);
        if (!metric && !hierarchy.roads)
            hierarchy = hierarchy_new(roads);
        traffic->metrics[period] = metric ?: road_metric_new(&hierarchy, g_steal_pointer(&factors));
        usual = is_usual ? traffic->metrics[period] : usual;
    }
    return traffic;
}

static void traffic_clear(void *box)
{
    struct traffic *traffic = box;
    for (enum period period = 0; period < PERIOD_COUNT; period++)
        road_metric_release(traffic->metrics[period]);
    speeds_free(traffic->speeds);
}

void traffic_release(struct traffic *traffic)
{
    g_atomic_rc_box_release_full(traffic, traffic_clear);
}

struct conditions traffic_at(const struct traffic *traffic, struct moment moment)
{
    return (struct conditions){ traffic->metrics[moment_period(moment)],
                                speeds_time_factor(traffic->speeds, moment) };
}
