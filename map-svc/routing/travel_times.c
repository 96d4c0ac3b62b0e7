/* Answers POST /v1/travel-times with the time from each of some points to each of some others. */
#include "travel/travel_times.h"
#include "base/clock.h"
#include "base/formats/digits.h"
#include "routing/routes.h"

enum { TABLE_SIDE_MAX = 250 };

struct travel_times_input {
    struct list from, to;
    struct instant at;
};

static const struct field travel_times_fields[] = {
    FIELD(struct travel_times_input, from, .schema = &point_schema, .max = TABLE_SIDE_MAX),
    FIELD(struct travel_times_input, to, .schema = &point_schema, .max = TABLE_SIDE_MAX),
    FIELD(struct travel_times_input, at, .optional = true),
};
const struct schema travel_times_schema = SCHEMA(struct travel_times_input, travel_times_fields);

static void text_add_time(GString *text, const struct sourced_table *table, size_t cell)
{
    double time_s = table->times.durations_s[cell];
    if (isfinite(time_s))
        text_append_digits(text, (size_t)(time_s + 0.5));
    else
        g_string_append(text, "null");
}

static void text_add_source(GString *text, const struct sourced_table *table, size_t cell)
{
    g_string_append_c(
        g_string_append(g_string_append_c(text, '"'), travel_sources[table->sources[cell]]), '"');
}

/* A JSON tree of 62,500 numbers would take longer to build than the times take to find. */
static void text_add_matrix(GString *text, const struct sourced_table *table,
                            void (*add_cell)(GString *, const struct sourced_table *, size_t))
{
    size_t columns = table->times.destination_count;
    g_string_append_c(text, '[');
    for (size_t row = 0; row < table->times.source_count; row++) {
        g_string_append(text, row ? ",[" : "[");
        for (size_t column = 0; column < columns; column++)
            add_cell(column ? g_string_append_c(text, ',') : text, table, row * columns + column);
        g_string_append_c(text, ']');
    }
    g_string_append_c(text, ']');
}

static bool table_has_one_source(const struct sourced_table *table)
{
    size_t cells = table->times.source_count * table->times.destination_count;
    return cells == 0 || memcmp(table->sources, table->sources + 1, cells - 1) == 0;
}

static void table_apply_factors(const struct travel_table *table, const struct city_maps *maps)
{
    for (size_t row = 0, cell = 0; row < table->source_count; row++) {
        double factor = city_maps_travel_factor(maps, NULL, table->sources[row]);
        for (size_t column = 0; column < table->destination_count; column++)
            table->durations_s[cell++] *= factor;
    }
}

static struct next travel_times_on_table(struct request *request, enum travel_source source)
{
    const struct sourced_table *table = request->state;
    table_apply_factors(&table->times, city_maps_hold(&request->arena));
    g_autoptr(GString) text = g_string_sized_new(4096);
    text_add_matrix(g_string_append(text, "{\"durations_s\":"), table, text_add_time);
    g_string_append_printf(text, ",\"source\":\"%s\"", travel_sources[source]);
    if (!table_has_one_source(table))
        text_add_matrix(g_string_append(text, ",\"sources\":"), table, text_add_source);
    return reply_json_text(request, 200, g_string_append_c(text, '}')->str);
}

struct next travel_times_post(struct request *request, const void *input)
{
    const struct travel_times_input *given = input;
    struct sourced_table *table = request->state =
        ARENA_NEW(&request->arena, struct sourced_table, 1);
    *table = (struct sourced_table){
        { given->from.items, given->to.items, given->from.count, given->to.count },
        given->at.given ? given->at.unix_ms : clock_wall_ms(),
    };
    return await_table(request, table, travel_times_on_table);
}
