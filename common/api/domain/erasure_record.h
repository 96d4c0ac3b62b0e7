/* The record of erasures, which is kept outside the database so that a restore cannot undo it.
 *
 * An entry is "erased:ID:DIGEST.SIGNATURE". The id is random, and the digest is a keyed hash of the
 * person's id: it names nobody, but can be matched with the people of a restored database. */
#pragma once

#include <glib.h>

#include "base/settings.h"

#define ERASURE_PURPOSE "erasure"
/* A regular expression that finds entries in any text, such as a log. Its two groups are the id and
 * the digest. */
#define ERASURE_PATTERN "erased:([0-9a-f-]{36}):([\\w-]{43})\\.[\\w-]{43}"

#define ERASURE_RECORD_SETTING(variable)                                                     \
    SETTING("erasure-record", variable,                                                      \
            "The file that notes each erasure, so that it can be repeated after a restore.", \
            .fallback = "/var/lib/flagfall-market/erasures")

/* Takes a person's id that has been signed for ERASURE_PURPOSE. The digest is its signature, and
 * the result points into that text. */
static inline const char *erasure_digest(const char *signed_id)
{
    return strrchr(signed_id, '.') + 1;
}

/* Returns the entry that is then to be signed for ERASURE_PURPOSE. The caller must g_free() it. */
static inline char *erasure_entry(const char *id, const char *digest)
{
    return g_strdup_printf("erased:%s:%s", id, digest);
}
