/* Encodes a form exactly as PHP's urlencode() does, because that is the text that VNPay signs. */
#include "core/form.h"

#include <stdbool.h>

char *form_encode(const char *const *pairs)
{
    GString *form = g_string_new("");
    for (size_t i = 0; pairs[i]; i++) {
        if (i > 0)
            g_string_append_c(form, i % 2 ? '=' : '&');
        g_string_append_uri_escaped(form, pairs[i], NULL, false);
    }
    g_string_replace(form, "%20", "+", 0);
    g_string_replace(form, "~", "%7E", 0);
    return g_string_free(form, false);
}
