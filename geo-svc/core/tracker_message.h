/* What off-the-shelf phone trackers send: Traccar Client's three formats, and OwnTracks. */
#pragma once

#include "core/fix_reader.h"

/* Whether the message holds a position, which is then in `fix`, in Flagfall's units. `query` is
 * what follows the "?", or empty. The body may be any bytes. */
bool tracker_message_read(const char *query, const char *body, size_t length,
                          struct given_fix *fix);
