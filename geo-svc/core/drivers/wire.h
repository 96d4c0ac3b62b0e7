/* The bytes that pass between geo-svc and the Redis module, and those that the module saves. Both
 * sides use these functions, so each layout is written once.
 *
 * A list is its items end to end. A *_put() writes one item, for which *_size() gives the room, and
 * returns its end. A *_take() reads the next item and checks it. It returns false or NULL if the
 * bytes that are left do not begin with a sound one. What it gives points into those bytes. */
#pragma once

#include "core/search/search.h"

/* geo-svc works only with a module of the same number. Raise it with any change to these layouts,
 * to a record's, or to what a command does. */
enum { WIRE_VERSION = 1 };

/* The most that one command takes. */
enum { REPORTS_MAX = 1024, SEARCHES_AT_ONCE_MAX = 64 };

/* What is left to read. */
struct bytes {
    const char *at, *end;
};

static inline size_t bytes_left(struct bytes bytes)
{
    return bytes.end - bytes.at;
}

/* A text ends with NUL. */
size_t text_size(const char *text);
char *text_put(char *at, const char *text);
const char *text_take(struct bytes *bytes);

/* A batch is the time now, and then reports. A report is a packed fix and the driver's id. */
enum { BATCH_HEAD_SIZE = TIME_SIZE, REPORT_SIZE_MAX = FIX_SIZE + PERSON_ID_MAX + 1 };
char *batch_head_put(char *at, int64_t now_ms);
bool batch_head_take(struct bytes *bytes, int64_t *now_ms);
char *report_put(char *at, const struct fix *fix, const char *id);
bool report_take(struct bytes *bytes, const char **fix, const char **id);

/* What became of one report. */
struct fix_outcome {
    /* The driver's offers and trips, which may be empty. It is NULL in the usual case: the fix was
     * stored, and the driver is settled, available and idle. */
    const char *work;
    bool is_outranked; /* by the stored fix, which stays */
    bool is_settled;
    int64_t version; /* of the state in a record that is not settled; otherwise 0 */
};

/* A note is the outcome of a report that is not the usual case, with its index in the command. */
size_t note_size(const struct fix_outcome *outcome);
char *note_put(char *at, size_t index, const struct fix_outcome *outcome);
bool note_take(struct bytes *bytes, size_t *index, struct fix_outcome *outcome);

/* A driver as the module saves them, and as a scan lists them, though without their work. */
struct saved_driver {
    const char *record, *id, *work;
};
size_t saved_driver_size(const struct saved_driver *driver);
char *saved_driver_put(char *at, const struct saved_driver *driver);
bool saved_driver_take(struct bytes *bytes, struct saved_driver *driver);

/* A search's terms are this head, and then the excluded ids as texts, in the order of strcmp(). */
enum { TERMS_HEAD_SIZE = 3 * sizeof(double) + 10 };
char *terms_head_put(char *at, const struct search_terms *terms);
bool terms_head_take(struct bytes *bytes, struct search_terms *terms);

/* One result of a search. */
size_t found_size(const struct found *found);
char *found_put(char *at, const struct found *found);
bool found_take(struct bytes *bytes, struct found *found);
