/* Writes lists of counts, with their thousands marked. */
#include "map-import/summary.h"

static void text_add_count(GString *text, size_t count)
{
    if (count >= 1000)
        text_add_count(text, count / 1000);
    g_string_append_printf(text, count >= 1000 ? ",%03zu" : "%zu", count % 1000);
}

static GString *counts_text(const struct counted *counts)
{
    GString *text = g_string_new("");
    for (; counts && counts->what; counts++) {
        if (counts->count == 0)
            continue;
        text_add_count(g_string_append(text, text->len ? "; " : ""), counts->count);
        g_string_append_printf(text, " %s",
                               counts->count == 1 && counts->one ? counts->one : counts->what);
    }
    return text;
}

void summary_add(GString *summary, const char *title, const struct counted *kept,
                 const struct counted *skipped)
{
    g_autoptr(GString) kept_text = counts_text(kept), skipped_text = counts_text(skipped);
    g_string_append_printf(summary, "  %-13s %s\n", title,
                           kept_text->len ? kept_text->str : "none");
    if (skipped_text->len)
        g_string_append_printf(summary, "  %-13s %s\n", "  skipped", skipped_text->str);
}
