/* Leads an erasure: checks that the market allows it, has trip-svc erase its own part and
 * geo-svc's, appends it to the record of erasures, and then erases the market's part. It starts
 * in market-svc because calls between daemons run only from here downward. */
#include "privacy/erasure.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "api/domain/erasure_record.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/http/auth.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "io/process/worker.h"
#include "writes/outbox.h"

/* After this long the reply is a 202, and the operator calls again to go on. It is well within
 * the time that nginx waits. */
enum { ERASURE_REQUEST_MAX_US = 15 * G_USEC_PER_SEC };

const char *erasure_record_path;

struct erase_input {
    const char *person_id;
    bool write_off, leave_unsettled;
};

static const struct field erase_fields[] = {
    FIELD(struct erase_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct erase_input, write_off, .optional = true),
    FIELD(struct erase_input, leave_unsettled, .optional = true),
};
const struct schema erase_schema = SCHEMA(struct erase_input, erase_fields);

struct erasure {
    json_t *plan; /* the answer of market.erasure_begin, which trip-svc is sent */
    int64_t stop_us;
    const char *record_id, *entry;
    int record_error;
    bool was_seen;
};

/* Runs on a worker thread. The line goes out in one write to a file that is open for appending,
 * so that several copies of market-svc can share the file. */
static void record_append(struct request *request)
{
    struct erasure *erasure = request->state;
    g_autofree char *line = g_strconcat(erasure->entry, "\n", NULL);
    int file = open(erasure_record_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || write(file, line, strlen(line)) != (ssize_t)strlen(line) || fsync(file) != 0)
        erasure->record_error = errno ?: ENOSPC;
    if (file >= 0)
        close(file);
}

/* The entry is logged as well as written, so a full disk need not keep anybody from being
 * erased. */
static struct next erasure_on_recorded(struct request *request)
{
    const struct erasure *erasure = request->state;
    log_info("erasure", "entry", erasure->entry);
    if (erasure->record_error)
        log_error("erasure_record_failed", "path", erasure_record_path, "cause",
                  g_strerror(erasure->record_error));
    json_t *command = command_of(request);
    json_object_set_new(command, "record_id", json_string(erasure->record_id));
    json_object_set_new(command, "seen", json_boolean(erasure->was_seen));
    return await_pg(request, "market.erasure_finish", command, reply_row);
}

/* The erasure is recorded before its last step, so that no finished erasure lacks an entry. */
static struct next erasure_record(struct request *request)
{
    struct erasure *erasure = request->state;
    g_autofree char *signed_id =
        auth_sign(ERASURE_PURPOSE, json_get_text(erasure->plan, "person_id"));
    erasure->record_id = arena_own(&request->arena, g_uuid_string_random(), g_free);
    g_autofree char *entry = erasure_entry(erasure->record_id, erasure_digest(signed_id));
    erasure->entry = arena_own(&request->arena, auth_sign(ERASURE_PURPOSE, entry), g_free);
    return await_work(request, record_append, erasure_on_recorded);
}

static struct next erasure_on_batch(struct request *request, int status, json_t *batch);

static struct next erasure_on_debts_settled(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    return await_peer(request, trip_svc, trip_outbox.path, json_incref(row_json(request, row)),
                      erasure_on_batch);
}

/* trip-svc erases in batches. Its answer either lists debts to settle first, or says whether
 * there is more to do. */
static struct next erasure_on_batch(struct request *request, int status, json_t *batch)
{
    struct erasure *erasure = request->state;
    erasure->was_seen |= json_get_boolean(batch, "seen");
    if (json_object_get(batch, "debts")) {
        json_t *command = command_of(request);
        json_object_update(command, batch);
        return await_pg(request, "market.erasure_debts_settle", command, erasure_on_debts_settled);
    }
    if (json_is_false(json_object_get(batch, "more")))
        return erasure_record(request);
    if (clock_steady_us() > erasure->stop_us)
        return reply_json(request, 202, json_pack("{s:b}", "done", false));
    return await_peer(request, trip_svc, "/internal/erasures", json_incref(erasure->plan),
                      erasure_on_batch);
}

static struct next erasure_on_begun(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    struct erasure *erasure = request->state = ARENA_NEW(&request->arena, struct erasure, 1);
    *erasure =
        (struct erasure){ row_json(request, row), clock_steady_us() + ERASURE_REQUEST_MAX_US };
    return erasure_on_batch(request, 0, NULL);
}

struct next person_erase(struct request *request, const void *input)
{
    return await_pg(request, "market.erasure_begin", command_of(request), erasure_on_begun);
}
