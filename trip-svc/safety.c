/* The inputs of ratings and alarms, and the raising of an alarm. */
#include "api/page.h"
#include "base/log.h"
#include "routes.h"

enum { REMARK_MAX = 500 };

struct rating_input {
    const char *trip_id, *comment;
    int64_t stars;
};

static const struct field rating_fields[] = {
    FIELD(struct rating_input, trip_id, .max = 64),
    FIELD(struct rating_input, stars, .min = 1, .max = 5),
    FIELD(struct rating_input, comment, .optional = true, .max = REMARK_MAX),
};
const struct schema rating_schema = SCHEMA(struct rating_input, rating_fields);

struct alarm_input {
    const char *trip_id, *note, *alarm_id, *resolution, *after;
    json_t *position;
    int64_t limit;
    int status;
};

static const struct field sos_fields[] = {
    FIELD(struct alarm_input, trip_id, .max = 64),
    FIELD(struct alarm_input, position, .optional = true),
    FIELD(struct alarm_input, note, .optional = true, .max = REMARK_MAX),
};
const struct schema sos_schema = SCHEMA(struct alarm_input, sos_fields);

static const struct field alarm_close_fields[] = {
    FIELD(struct alarm_input, alarm_id, .max = 64),
    FIELD(struct alarm_input, resolution, .optional = true, .max = REMARK_MAX),
};
const struct schema alarm_close_schema = SCHEMA(struct alarm_input, alarm_close_fields);

static const char *const alarm_statuses[] = { "open", "closed", NULL };
static const struct field alarm_list_fields[] = {
    PAGE_FIELDS(struct alarm_input, .check = id_cursor_check),
    FIELD(struct alarm_input, status, .optional = true, .choices = alarm_statuses),
};
const struct schema alarm_list_schema = SCHEMA(struct alarm_input, alarm_list_fields);

static struct next sos_on_stored(struct request *request, const struct row *row)
{
    if (!row->problem) {
        const json_t *alarm = row_json(request, row);
        log_warning("sos", "request_id", request->id, "alarm_id", json_get_text(alarm, "id"),
                    "trip_id", json_get_text(alarm, "trip_id"), "raised_by",
                    json_get_text(alarm, "raised_by"));
    }
    return reply_row(request, row);
}

/* A phone's bad fix is left out, and does not cost its owner the alarm. */
struct next sos_post(struct request *request, const void *input)
{
    json_t *position = ((const struct alarm_input *)input)->position;
    json_t *command = command_of(request);
    struct point point = { 0 };
    json_object_del(command, "position");
    if (json_is_object(position) &&
        !schema_read(&point_schema, position, SCHEMA_LENIENT, &request->arena, &point))
        json_object_set_new(command, "position", schema_write(&point_schema, &point));
    return await_pg(request, "trips.alarm_raise", command, sos_on_stored);
}
