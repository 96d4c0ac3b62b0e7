/* Each coordinate is written as its change from the last, in groups of five bits. */
#include "base/formats/polyline.h"

static void text_add_change(GString *text, long change)
{
    unsigned long bits = change < 0 ? 2 * -change - 1 : 2 * change;
    for (; bits >= 32; bits >>= 5)
        g_string_append_c(text, (char)(63 + 32 + bits % 32));
    g_string_append_c(text, (char)(63 + bits));
}

static void polyline_write(struct polyline *line, struct point point, bool may_repeat)
{
    long steps[2] = { lrint(point.lat * 1e5), lrint(point.lon * 1e5) };
    if (!may_repeat && steps[0] == line->last[0] && steps[1] == line->last[1])
        return;
    for (int i = 0; i < 2; i++) {
        text_add_change(line->text, steps[i] - line->last[i]);
        line->last[i] = steps[i];
    }
    line->count++;
}

struct polyline polyline_begin(struct point first)
{
    struct polyline line = { g_string_sized_new(2048) };
    polyline_write(&line, first, true);
    return line;
}

void polyline_add(struct polyline *line, struct point point)
{
    polyline_write(line, point, false);
}

char *polyline_end(struct polyline *line, struct point last)
{
    polyline_write(line, last, line->count == 1);
    return g_string_free(line->text, false);
}
