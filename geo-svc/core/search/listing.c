/* Writes the members that every listed driver has. */
#include "core/search/listing.h"

#include "base/formats/digits.h"
#include "base/formats/printable.h"

void listing_add(GString *text, const char *id, struct point point)
{
    g_string_append(text, text->str[text->len - 1] == '[' ? "{" : ",{");
    if (id) {
        printable_append(g_string_append(text, "\"id\":\""), id, "\"\\");
        g_string_append(text, "\",");
    }
    text_append_decimal(g_string_append(text, "\"lat\":"), point.lat, 7);
    text_append_decimal(g_string_append(text, ",\"lon\":"), point.lon, 7);
}
