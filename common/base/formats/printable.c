/* Escapes whatever could move the cursor, end a line or reorder one, and leaves the letters of
 * every language readable. */
#include "base/formats/printable.h"

#include <stdbool.h>

static bool character_is_visible(gunichar character)
{
    return g_unichar_isgraph(character) && !g_unichar_isspace(character) &&
           g_unichar_type(character) != G_UNICODE_PRIVATE_USE;
}

static void escape_append(GString *to, gunichar character)
{
    if (character == '\n')
        g_string_append(to, "\\n");
    else if (character <= 0xffff)
        g_string_append_printf(to, "\\u%04x", character);
    else
        g_string_append_printf(to, "\\u%04x\\u%04x", 0xd7c0 + (character >> 10),
                               0xdc00 + (character & 0x3ff));
}

/* Appends one character that is not printable ASCII, and returns its length in `text`. */
static size_t rare_character_append(GString *to, const char *text)
{
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (!g_unichar_validate(character)) {
        g_string_append(to, "\ufffd");
        return 1;
    }
    if (character_is_visible(character))
        g_string_append_unichar(to, character);
    else
        escape_append(to, character);
    return g_unichar_to_utf8(character, NULL);
}

void printable_append(GString *to, const char *text, const char *special)
{
    while (*text) {
        if (!g_ascii_isprint(*text)) {
            text += rare_character_append(to, text);
            continue;
        }
        if (strchr(special, *text))
            g_string_append_c(to, '\\');
        g_string_append_c(to, *text++);
    }
}
