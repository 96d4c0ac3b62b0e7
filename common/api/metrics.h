/* Prometheus metrics. Label values come from tables in the code, never from requests. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum metric_kind { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM };

/* Declared static, where it is measured. It appears once it has a series. */
struct metric {
    const char *name;
    enum metric_kind kind;
    const char *help;
    const double *bounds; /* of a histogram's buckets, rising, ending with INFINITY */
    GHashTable *series;
};

/* From half a millisecond to ten seconds. */
extern const double latency_bounds_s[];

/* `labels` are pairs of name and value. Busy code keeps the series rather than look it up. */
#define metric_series(metric, ...) \
    metric_find(metric, (const char *[]){ __VA_ARGS__ __VA_OPT__(, ) NULL })
struct series *metric_find(struct metric *metric, const char *const *labels);

void series_add(struct series *series, double amount);
void series_set(struct series *series, double value);
void series_observe(struct series *series, double value);

/* The text exposition format. */
void metrics_write(GString *text);
