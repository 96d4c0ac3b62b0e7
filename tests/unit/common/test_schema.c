/* Tests reading and writing a schema that has a field of every kind. The JSON here is written with
 * single quotes, to spare the escapes. */
#include "unit.h"

#include "api/schema.h"

struct sample {
    const char *text;
    int64_t count;
    double ratio;
    bool flag;
    int colour;
    unsigned colours;
    json_t *anything;
    struct list names, stops;
    struct point place;
};

static const char *const colours[] = { "red", "green", NULL };
static const struct field sample_fields[] = {
    FIELD(struct sample, text, .max = 4),
    FIELD(struct sample, count, .optional = true, .fallback = 7, .min = 1, .max = 10),
    FIELD(struct sample, ratio, .optional = true, .fallback = 0.5, .min = -1, .max = 1),
    FIELD(struct sample, flag, .optional = true, .fallback = true),
    FIELD(struct sample, colour, .optional = true, .fallback = NO_CHOICE, .choices = colours),
    FIELD(struct sample, colours, .optional = true, .choices = colours),
    FIELD(struct sample, anything, .optional = true),
    FIELD(struct sample, names, .optional = true, .max = 2),
    FIELD(struct sample, stops, .optional = true, .max = 2, .schema = &point_schema),
    FIELD(struct sample, place, .optional = true, .schema = &point_schema),
};
static const struct schema sample_schema = SCHEMA(struct sample, sample_fields);

static json_t *parsed(struct arena *arena, const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    assert_non_null(json);
    return json_keep(arena, json);
}

static void every_wrong_field_is_named(void **state)
{
    static const struct {
        enum schema_mode mode;
        const char *json, *fields;
    } cases[] = {
        { SCHEMA_STRICT, "{'text':'éé','count':10.0,'ratio':-1,'place':null}", "" },
        { SCHEMA_STRICT, "[]", "body " },
        { SCHEMA_STRICT, "{'text':null,'extra':null}", "text extra " },
        { SCHEMA_STRICT, "{'text':'ééa','count':4294967297,'ratio':1.01}", "text count ratio " },
        { SCHEMA_STRICT, "{'text':'','count':1.5,'ratio':'1','flag':1}", "text count ratio flag " },
        { SCHEMA_STRICT, "{'text':'a','colour':0,'colours':['red','Red']}", "colour colours[1] " },
        { SCHEMA_STRICT, "{'text':'a','colours':'red','names':['a','b','c']}", "colours names " },
        { SCHEMA_STRICT, "{'text':'a','names':['a',1],'place':[]}", "names[1] place " },
        { SCHEMA_STRICT, "{'text':'a','stops':[0,{'lat':91,'x':0}]}",
          "stops[0] stops[1].lat stops[1].lon stops[1].x " },
        { SCHEMA_LENIENT, "{'text':1,'extra':1,'place':{'lat':0,'lon':0,'x':0}}", "text " },
        { SCHEMA_QUERY, "{'text':'1','count':'3','flag':'false','colours':'green,red'}", "" },
        { SCHEMA_QUERY, "{'text':'a','count':'3x','ratio':'nan','flag':'1'}", "count ratio flag " },
        { SCHEMA_QUERY, "{'text':'a','ratio':'','colours':'red,','x':''}", "ratio colours x " },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        auto_arena arena = { 0 };
        json_t *faults = schema_read(&sample_schema, parsed(&arena, cases[i].json), cases[i].mode,
                                     &arena, &(struct sample){ 0 });
        g_autoptr(GString) fields = g_string_new("");
        for (size_t j = 0; j < json_array_size(faults); j++)
            g_string_append_printf(fields, "%s ",
                                   json_get_text(json_array_get(faults, j), "field"));
        assert_string_equal(fields->str, cases[i].fields);
    }
}

/* Reads the JSON into a struct and writes it out again. Returns NULL if it is refused. */
static json_t *rewritten(struct arena *arena, json_t *json)
{
    struct sample sample = { 0 };
    if (schema_read(&sample_schema, json, SCHEMA_STRICT, arena, &sample))
        return NULL;
    return json_keep(arena, schema_write(&sample_schema, &sample));
}

static void values_and_fallbacks_are_written_back(void **state)
{
    auto_arena arena = { 0 };
    json_t *full =
        parsed(&arena, "{'text':'a','count':2,'ratio':0.25,'flag':false,'colour':'green',"
                       "'colours':['green'],'anything':[{}],'names':['b'],"
                       "'stops':[{'lat':1.5,'lon':2.5}],'place':{'lat':3.5,'lon':4.5}}");
    assert_true(json_equal(rewritten(&arena, full), full));
    assert_true(
        json_equal(rewritten(&arena, parsed(&arena, "{'text':'a'}")),
                   parsed(&arena, "{'text':'a','count':7,'ratio':0.5,'flag':true,'colours':[],"
                                  "'names':[],'stops':[],'place':{'lat':0.0,'lon':0.0}}")));
}

static void any_value_in_any_field_is_refused_or_round_trips(void **state)
{
    static const char *const values[] = {
        "null",  "true", "1",       "0.5",  "-1e308", "9223372036854775807", "''",
        "'red'", "[]",   "['red']", "[[]]", "{}",     "{'lat':1,'lon':1}",   "[{'lat':1,'lon':1}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sample_fields); i++) {
        int accepted = 0;
        for (size_t j = 0; j < G_N_ELEMENTS(values); j++) {
            auto_arena arena = { 0 };
            json_t *json = parsed(&arena, "{'text':'a'}");
            json_object_set(json, sample_fields[i].name, parsed(&arena, values[j]));
            json_t *once = rewritten(&arena, json);
            assert_true(!once || json_equal(rewritten(&arena, once), once));
            accepted += once != NULL;
        }
        assert_true(accepted > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wrong_field_is_named),
        cmocka_unit_test(values_and_fallbacks_are_written_back),
        cmocka_unit_test(any_value_in_any_field_is_refused_or_round_trips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
