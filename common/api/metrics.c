/* Keeps the process's metrics, and writes them for a scrape. */
#include "api/metrics.h"

#include <math.h>

enum { BUCKETS_MAX = 16 };

struct series {
    const double *bounds;
    double value; /* a histogram's sum */
    uint64_t buckets[BUCKETS_MAX];
};

const double latency_bounds_s[] = { 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                    0.1,    0.25,  0.5,    1,     2.5,  10,    INFINITY };

static GSList *metrics;

struct series *metric_find(struct metric *metric, const char *const *labels)
{
    if (!metric->series) {
        metric->series = g_hash_table_new(g_str_hash, g_str_equal);
        metrics = g_slist_append(metrics, metric);
    }
    g_autoptr(GString) key = g_string_new("");
    for (; labels[0]; labels += 2)
        g_string_append_printf(key, "%s%s=\"%s\"", key->len ? "," : "", labels[0], labels[1]);

    struct series *series = g_hash_table_lookup(metric->series, key->str);
    if (!series) {
        series = g_new0(struct series, 1);
        series->bounds = metric->bounds;
        g_hash_table_insert(metric->series, g_strdup(key->str), series);
    }
    return series;
}

void series_add(struct series *series, double amount)
{
    series->value += amount;
}

double series_value(const struct series *series)
{
    return series->value;
}

void series_set(struct series *series, double value)
{
    series->value = value;
}

void series_observe(struct series *series, double value)
{
    size_t bucket = 0;
    while (value > series->bounds[bucket])
        bucket++;
    series->buckets[bucket]++;
    series->value += value;
}

static void sample_write(GString *text, const char *name, const char *suffix, const char *labels,
                         double value)
{
    char number[32] = "NaN";
    if (!isnan(value))
        g_ascii_formatd(number, sizeof number, "%.15g", value);
    g_string_append_printf(text, "%s%s%s%s%s %s\n", name, suffix, *labels ? "{" : "", labels,
                           *labels ? "}" : "", number);
}

static void histogram_write(GString *text, const char *name, const char *labels,
                            const struct series *series)
{
    uint64_t count = 0;
    for (size_t i = 0; i == 0 || isfinite(series->bounds[i - 1]); i++) {
        char bound[32] = "+Inf";
        if (isfinite(series->bounds[i]))
            g_ascii_formatd(bound, sizeof bound, "%g", series->bounds[i]);
        g_autofree char *bucket =
            g_strdup_printf("%s%sle=\"%s\"", labels, *labels ? "," : "", bound);
        count += series->buckets[i];
        sample_write(text, name, "_bucket", bucket, (double)count);
    }
    sample_write(text, name, "_sum", labels, series->value);
    sample_write(text, name, "_count", labels, (double)count);
}

static void metric_write(void *item, void *text)
{
    static const char *const kinds[] = { "counter", "gauge", "histogram" };
    const struct metric *metric = item;
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
                           metric->name, kinds[metric->kind]);

    GHashTableIter at;
    g_hash_table_iter_init(&at, metric->series);
    for (void *labels, *series; g_hash_table_iter_next(&at, &labels, &series);) {
        if (metric->kind == METRIC_HISTOGRAM)
            histogram_write(text, metric->name, labels, series);
        else
            sample_write(text, metric->name, "", labels, ((struct series *)series)->value);
    }
}

void metrics_write(GString *text)
{
    g_slist_foreach(metrics, metric_write, text);
}
