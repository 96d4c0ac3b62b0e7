/* Encoded polylines, against the format's well-known example and its edges. */
#include "unit.h"

#include "base/formats/polyline.h"

static void a_line_is_written_as_its_changes(void **state)
{
    static const struct {
        const char *text;
        size_t count;
        struct point points[5];
    } cases[] = {
        { "_p~iF~ps|U_ulLnnqC_mqNvxq`@",
          3,
          { { 38.5, -120.2 }, { 40.7, -120.95 }, { 43.252, -126.453 } } },
        /* The largest changes that fit one letter, and the smallest that need two. */
        { "]^_@`@", 2, { { 15e-5, -16e-5 }, { 31e-5, -33e-5 } } },
        { "~bidP~fsia@_gsia@_ogtcA", 2, { { -90, -180 }, { 90, 180 } } },
        /* Points are rounded before they are compared, so small steps are not lost. */
        { "??A?A?", 5, { { 0, 0 }, { 4e-6, 0 }, { 8e-6, 0 }, { 12e-6, 0 }, { 16e-6, 0 } } },
        /* A repeated point is left out, unless the line would have only one. */
        { "??AA", 4, { { 0, 0 }, { 0, 0 }, { 1e-5, 1e-5 }, { 1e-5, 1e-5 } } },
        { "AA??", 3, { { 1e-5, 1e-5 }, { 1e-5, 1e-5 }, { 1e-5, 1e-5 } } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct polyline line = polyline_begin(cases[i].points[0]);
        for (size_t j = 1; j + 1 < cases[i].count; j++)
            polyline_add(&line, cases[i].points[j]);
        g_autofree char *text = polyline_end(&line, cases[i].points[cases[i].count - 1]);
        assert_string_equal(text, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_written_as_its_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
