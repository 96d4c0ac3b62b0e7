/* Lays the figures out as tables. */
#include "replay/report.h"

#include <stdio.h>

#include "api/json.h"
#include "input/trip_file.h"

enum { STUCK_SHOWN_MAX = 20 };

void report_input(const json_t *input, const struct trip_file *file)
{
    const json_t *mean = json_object_get(input, "mean");
    printf("Read %.0f rows, and kept %.0f.\n", json_get_number(input, "rows"),
           json_get_number(input, "trips"));
    trip_file_print_skips(file);
    if (!mean)
        return;
    struct point centre = json_get_point(mean, "pickup");
    printf("Pickups run from %s to %s, around lat %.3f, lon %.3f.\n", json_get_text(input, "from"),
           json_get_text(input, "to"), centre.lat, centre.lon);
    printf("The mean trip takes %.2f passengers %.0f m in %.0f s.\n",
           json_get_number(mean, "passengers"), json_get_number(mean, "distance_m"),
           json_get_number(mean, "duration_s"));
}

static void label_print(const char *name)
{
    g_autofree char *words = g_strdelimit(g_strdup(name), "_", ' ');
    printf("  %-26s", words);
}

static void counts_print(const char *title, json_t *counts)
{
    const char *name = NULL;
    json_t *count = NULL;
    printf("\n%s\n", title);
    json_object_foreach (counts, name, count) {
        label_print(name);
        printf("%7.*f\n", json_is_real(count) ? 1 : 0, json_number_value(count));
    }
}

static void products_print(json_t *all)
{
    const char *name = NULL;
    json_t *figures = NULL;
    json_object_foreach (all, name, figures) {
        g_autofree char *title = g_strdup_printf("Product %s, in recorded time", name);
        counts_print(title, figures);
    }
}

static void percentiles_print(const char *name, const json_t *figures, int decimals)
{
    label_print(name);
    printf("%7.0f %8.*f %8.*f %8.*f", json_get_number(figures, "count"), decimals,
           json_get_number(figures, "p50"), decimals, json_get_number(figures, "p90"), decimals,
           json_get_number(figures, "p99"));
}

static void waits_print(json_t *waits, double speed)
{
    const char *name = NULL;
    json_t *figures = NULL;
    printf("\n%-28s  count      p50      p90      p99   in recorded minutes\n",
           "From request, real s");
    json_object_foreach (waits, name, figures) {
        percentiles_print(name, figures, 3);
        printf("   p50 %.1f, p90 %.1f\n", json_get_number(figures, "p50") * speed / 60,
               json_get_number(figures, "p90") * speed / 60);
    }
}

static void calls_print(json_t *calls)
{
    const char *name = NULL, *code = NULL;
    json_t *figures = NULL, *count = NULL;
    printf("\n%-28s  count      p50      p90      p99   not 2xx\n", "Calls, ms");
    json_object_foreach (calls, name, figures) {
        percentiles_print(name, figures, 1);
        json_object_foreach (json_object_get(figures, "problems"), code, count)
            printf("   %.0f %s", json_number_value(count), code);
        putchar('\n');
    }
}

void report_results(const json_t *results)
{
    const json_t *rules = json_object_get(results, "dispatch");
    printf("\nServed %.1f%% of %.0f requests in %.0f s.\n",
           100 * json_get_number(results, "served_share"), json_get_number(results, "requests"),
           json_get_number(results, "took_s"));
    printf("Dispatch was %s by %s, with offer_s %.0f, search_s %.0f, silence_s %.0f, no_show_s "
           "%.0f.\n",
           json_get_text(rules, "mode"), json_get_text(rules, "policy"),
           json_get_number(rules, "offer_s"), json_get_number(rules, "search_s"),
           json_get_number(rules, "silence_s"), json_get_number(rules, "no_show_s"));
    counts_print("Outcomes", json_object_get(results, "outcomes"));
    products_print(json_object_get(results, "products"));
    counts_print("Drivers", json_object_get(results, "drivers"));
    waits_print(json_object_get(results, "waits_s"), json_get_number(results, "speed"));
    calls_print(json_object_get(results, "calls_ms"));
}

void report_final_checks(const json_t *stuck, const json_t *check)
{
    if (stuck)
        printf("\nStuck trips: %zu\n", json_array_size(stuck));
    else
        puts("\nStuck trips: unknown, since the service would not list them");
    for (size_t i = 0; i < MIN(json_array_size(stuck), STUCK_SHOWN_MAX); i++) {
        const json_t *trip = json_array_get(stuck, i);
        printf("  %s %s since %s, driver %s\n", json_get_text(trip, "id"),
               json_get_text(trip, "status"), json_get_text(trip, "updated_at"),
               json_get_text(trip, "driver_id") ?: "none");
    }
    printf("flagfall check: %s\n", json_get_text(check, "result"));
    if (strcmp(json_get_text(check, "result"), "passed") != 0)
        puts(json_get_text(check, "output"));
}
