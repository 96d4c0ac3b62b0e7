/* Prometheus metrics. Label values must come from tables in the code and never from requests, or a
 * client could create series without limit. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum metric_kind { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM };

/* Declare a metric as a static variable where it is measured. Scrapes show it once it has a
 * series. */
struct metric {
    const char *name;
    enum metric_kind kind;
    const char *help;
    const double *bounds; /* a histogram's upper bounds, rising, ending with INFINITY */
    GHashTable *series;
};

/* Bounds for a histogram of latencies, from half a millisecond to ten seconds. */
extern const double latency_bounds_s[];

/* Finds or makes the series with these labels, which are names and values in turn. The look-up is
 * slow, so code on a hot path keeps the series. */
#define metric_series(metric, ...) \
    metric_find(metric, (const char *[]){ __VA_ARGS__ __VA_OPT__(, ) NULL })
struct series *metric_find(struct metric *metric, const char *const *labels);

void series_add(struct series *series, double amount);
void series_set(struct series *series, double value);
void series_observe(struct series *series, double value);
double series_value(const struct series *series);

/* Appends every metric in Prometheus's text exposition format. */
void metrics_write(GString *text);
