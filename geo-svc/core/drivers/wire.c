/* Packs and checks what geo-svc and the Redis module send each other. */
#include "core/drivers/wire.h"

#include "api/domain/city.h"
#include "core/drivers/packing.h"

enum { INDEX_SIZE = 2, NOTE_HEAD_SIZE = INDEX_SIZE + 2 + TIME_SIZE };

/* Returns the next `size` bytes, or NULL if there are not so many. */
static const char *bytes_take(struct bytes *bytes, size_t size)
{
    if (bytes_left(*bytes) < size)
        return NULL;
    bytes->at += size;
    return bytes->at - size;
}

static void real_put(char **at, double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    integer_put(at, bits, sizeof bits);
}

static double real_take(const char **at)
{
    int64_t bits = integer_take(at, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t text_size(const char *text)
{
    return strlen(text) + 1;
}

char *text_put(char *at, const char *text)
{
    return stpcpy(at, text) + 1;
}

const char *text_take(struct bytes *bytes)
{
    const char *end = bytes->at ? memchr(bytes->at, '\0', bytes_left(*bytes)) : NULL;
    return end ? bytes_take(bytes, end + 1 - bytes->at) : NULL;
}

static const char *id_take(struct bytes *bytes)
{
    const char *id = text_take(bytes);
    return id && *id && bytes->at - id <= PERSON_ID_MAX + 1 ? id : NULL;
}

static const char *fix_take(struct bytes *bytes)
{
    const char *fix = bytes_take(bytes, FIX_SIZE);
    return fix && fix_is_valid(fix) ? fix : NULL;
}

char *batch_head_put(char *at, int64_t now_ms)
{
    integer_put(&at, now_ms, TIME_SIZE);
    return at;
}

bool batch_head_take(struct bytes *bytes, int64_t *now_ms)
{
    const char *head = bytes_take(bytes, BATCH_HEAD_SIZE);
    if (head)
        *now_ms = integer_take(&head, TIME_SIZE);
    return head != NULL;
}

char *report_put(char *at, const struct fix *fix, const char *id)
{
    fix_pack(fix, at);
    return text_put(at + FIX_SIZE, id);
}

bool report_take(struct bytes *bytes, const char **fix, const char **id)
{
    *fix = fix_take(bytes);
    *id = id_take(bytes);
    return *fix && *id;
}

size_t note_size(const struct fix_outcome *outcome)
{
    return NOTE_HEAD_SIZE + text_size(outcome->work);
}

char *note_put(char *at, size_t index, const struct fix_outcome *outcome)
{
    integer_put(&at, (int64_t)index, INDEX_SIZE);
    integer_put(&at, outcome->is_outranked, 1);
    integer_put(&at, outcome->is_settled, 1);
    integer_put(&at, outcome->version, TIME_SIZE);
    return text_put(at, outcome->work);
}

bool note_take(struct bytes *bytes, size_t *index, struct fix_outcome *outcome)
{
    const char *head = bytes_take(bytes, NOTE_HEAD_SIZE);
    if (!head)
        return false;
    *index = integer_take(&head, INDEX_SIZE);
    outcome->is_outranked = integer_take(&head, 1);
    outcome->is_settled = integer_take(&head, 1);
    outcome->version = integer_take(&head, TIME_SIZE);
    outcome->work = text_take(bytes);
    return outcome->work != NULL;
}

size_t saved_driver_size(const struct saved_driver *driver)
{
    return RECORD_SIZE + text_size(driver->id) + text_size(driver->work);
}

char *saved_driver_put(char *at, const struct saved_driver *driver)
{
    return text_put(text_put(mempcpy(at, driver->record, RECORD_SIZE), driver->id), driver->work);
}

bool saved_driver_take(struct bytes *bytes, struct saved_driver *driver)
{
    driver->record = fix_take(bytes);
    const char *state = bytes_take(bytes, STATE_SIZE);
    driver->id = id_take(bytes);
    driver->work = text_take(bytes);
    return driver->record && state && state_is_valid(state) && driver->id && driver->work;
}

char *terms_head_put(char *at, const struct search_terms *terms)
{
    real_put(&at, terms->point.lat);
    real_put(&at, terms->point.lon);
    real_put(&at, terms->radius_m);
    integer_put(&at, terms->limit, 2);
    integer_put(&at, terms->needs.classes, 2);
    integer_put(&at, terms->needs.seats, 1);
    integer_put(&at, terms->needs.features, 2);
    integer_put(&at, terms->offers, 1);
    integer_put(&at, terms->joining, 1);
    integer_put(&at, terms->blurred, 1);
    return at;
}

bool terms_head_take(struct bytes *bytes, struct search_terms *terms)
{
    const char *head = bytes_take(bytes, TERMS_HEAD_SIZE);
    if (!head)
        return false;
    *terms = (struct search_terms){ 0 };
    terms->point.lat = real_take(&head);
    terms->point.lon = real_take(&head);
    terms->radius_m = real_take(&head);
    terms->limit = integer_take(&head, 2);
    terms->needs.classes = integer_take(&head, 2);
    terms->needs.seats = integer_take(&head, 1);
    terms->needs.features = integer_take(&head, 2);
    terms->offers = (int)integer_take(&head, 1);
    terms->joining = (int)integer_take(&head, 1);
    int64_t blurred = integer_take(&head, 1);
    terms->blurred = blurred;
    return point_is_valid(terms->point) && terms->radius_m >= 0 &&
           terms->radius_m <= SEARCH_RADIUS_MAX_M && terms->limit >= 1 &&
           terms->limit <= SEARCH_LIMIT_MAX && terms->offers <= OFFERS_NONE &&
           terms->joining < KINDS_MAX && blurred <= 1;
}

size_t found_size(const struct found *found)
{
    return sizeof(double) + FIX_SIZE + text_size(found->id);
}

char *found_put(char *at, const struct found *found)
{
    real_put(&at, found->distance_m);
    return text_put(mempcpy(at, found->fix, FIX_SIZE), found->id);
}

bool found_take(struct bytes *bytes, struct found *found)
{
    const char *distance = bytes_take(bytes, sizeof(double));
    found->distance_m = distance ? real_take(&distance) : NAN;
    return report_take(bytes, &found->fix, &found->id) && found->distance_m >= 0;
}
