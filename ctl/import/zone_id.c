/* Makes a zone's id from its name. Every text that a function here returns as `char *` is freed
 * with g_free(). */
#include "import/zone_id.h"

#include "api/domain/zone.h"
#include "api/json.h"

enum { DIGEST_LENGTH = 10 };

/* Keeps letters and digits, in lower case, with one hyphen for whatever stood between them. */
static char *slug_of(const char *ascii, size_t length_max)
{
    GString *id = g_string_new(NULL);
    for (const char *at = ascii; *at && id->len < length_max; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(id, g_ascii_tolower(*at));
        else if (id->len > 0 && !g_str_has_suffix(id->str, "-"))
            g_string_append_c(id, '-');
    return g_string_free(g_string_truncate(id, id->len - g_str_has_suffix(id->str, "-")), false);
}

/* GLib writes a question mark for each character that it has no ASCII for. */
static bool name_has_other_script(const char *name)
{
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        g_autofree char *letter = g_utf8_substring(at, 0, 1);
        g_autofree char *ascii = g_str_to_ascii(letter, "C");
        if (g_unichar_isalnum(g_utf8_get_char(at)) && strchr(ascii, '?'))
            return true;
    }
    return false;
}

static const char *stored_name(const json_t *stored, const char *id)
{
    for (size_t i = 0; i < json_array_size(stored); i++)
        if (g_strcmp0(json_get_text(json_array_get(stored, i), "id"), id) == 0)
            return json_get_text(json_array_get(stored, i), "name");
    return NULL;
}

static char *slug_of_name(const char *name, size_t length_max)
{
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    return slug_of(ascii, length_max);
}

/* `holder` is the name of the stored zone that has this id. The id is taken if that is another name
 * which gives the same id, as "A+" and "A" do. If it gives another id, an operator has renamed the
 * zone, and it is still the one that was imported. */
static bool id_is_taken(const char *id, const char *name, const char *holder)
{
    if (!holder)
        return false;
    g_autofree char *ours = g_str_to_ascii(name, "C");
    g_autofree char *theirs = g_str_to_ascii(holder, "C");
    g_autofree char *their_id = slug_of(theirs, ZONE_ID_MAX);
    return strcmp(their_id, id) == 0 && g_ascii_strcasecmp(ours, theirs) != 0;
}

/* An id is ASCII. Where that is not enough to tell the name from others, a digest of the name is
 * added, unless a stored zone of this very name already has the id without one. */
char *zone_id_from_name(const char *name, const json_t *stored)
{
    g_autofree char *plain = slug_of_name(name, ZONE_ID_MAX);
    const char *holder = stored_name(stored, plain);
    if (*plain && (g_strcmp0(holder, name) == 0 ||
                   (!name_has_other_script(name) && !id_is_taken(plain, name, holder))))
        return g_steal_pointer(&plain);
    g_autofree char *start = slug_of_name(name, ZONE_ID_MAX - DIGEST_LENGTH - 1);
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, composed, -1);
    return g_strdup_printf("%s-%.*s", *start ? start : "zone", DIGEST_LENGTH, digest);
}
