/* An edit reads the stored settings, lays the request's over them, and checks the result. It writes
 * that only if nobody else has written meanwhile, and otherwise starts again from what they
 * wrote. */
#include "cities/edit.h"

#include "cities/boundary.h"
#include "cities/sync.h"
#include "io/http/audit.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"

enum { TRIES_MAX = 50 };

/* An edit in progress. It takes the place of the request's input, because the calls that it awaits
 * use the request's state. */
struct edit {
    struct address address;
    const struct edit_kind *kind;
    json_t *write; /* the argument of the kind's function */
    json_t *shape;
    int tries;
    int status;
};

static struct next edit_read(struct request *request);

/* Returns the address together with the client's preconditions, for geo.preconditions_hold(). */
static json_t *conditional_command(const struct request *request)
{
    const struct address *address = request->input;
    return json_pack("{s:s, s:s*, s:o*, s:o*}", "id", address->id, "zone", address->zone,
                     "if_match", request_entity_tags(request, HEADER_IF_MATCH), "if_none_match",
                     request_entity_tags(request, HEADER_IF_NONE_MATCH));
}

static struct next edit_on_synced(struct request *request)
{
    const struct edit *edit = request->input;
    return edit->kind->reply(request, edit->status);
}

static struct next edit_on_written(struct request *request, const struct row *row)
{
    struct edit *edit = (struct edit *)request->input;
    if (row->problem == PROBLEM_precondition_failed)
        return edit->tries < TRIES_MAX ? edit_read(request)
                                       : reply_problem(request, PROBLEM_overloaded, NULL);
    edit->status = row->status;
    return await_sync_after_write(request, row, edit_on_synced);
}

static struct next edit_write(struct request *request, json_t *shape)
{
    struct edit *edit = (struct edit *)request->input;
    edit->shape = shape;
    edit->tries++;
    if (shape)
        json_object_set(edit->write, "shape", shape);
    return await_pg(request, edit->kind->write, json_incref(edit->write), edit_on_written);
}

static struct next edit_on_audited(struct request *request)
{
    json_t *boundary = json_object_get(request->body, "boundary");
    return await_shape(request, json_is_null(boundary) ? NULL : boundary, edit_write);
}

/* A body may repeat what the path says, as when it came from a GET. This returns the name of a
 * member that contradicts the path, or NULL. */
static const char *identity_contradicted(json_t *identity, const json_t *body)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (identity, name, value)
        if (json_object_get(body, name) && !json_equal(json_object_get(body, name), value))
            return name;
    return NULL;
}

/* Objects are merged member by member, and other values are replaced. A null is kept, and the
 * schema then reads it as the setting's default. */
static json_t *settings_overlaid(const json_t *stored, json_t *body, json_t *identity)
{
    static const char *const no_settings[] = { "boundary", "area_km2", "bbox", "neighbours",
                                               "warnings" };
    json_t *fields = json_deep_copy(stored);
    json_object_update_recursive(fields, body);
    json_object_update(fields, identity);
    for (size_t i = 0; i < G_N_ELEMENTS(no_settings); i++)
        json_object_del(fields, no_settings[i]);
    return fields;
}

static struct next edit_on_read(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    struct edit *edit = (struct edit *)request->input;
    struct arena *arena = &request->arena;
    json_t *identity = json_keep(arena, edit->kind->identity(&edit->address));
    const char *contradicted = identity_contradicted(identity, request->body);
    if (contradicted)
        return reply_fault(request, contradicted, "must be the one in the path, or be left out");

    const json_t *basis = row_json(request, row);
    json_t *stored = json_object_get(basis, "settings");
    json_t *faults = NULL;
    json_t *settings = edit->kind->check(
        json_keep(arena, settings_overlaid(stored, request->body, identity)), arena, &faults);
    if (settings && edit->kind->check_kept)
        faults = edit->kind->check_kept(stored, request->body, arena);
    if (faults)
        return reply_faults(request, faults);
    edit->write = json_object_get(basis, "unchanged");
    json_object_set(edit->write, "settings", settings);
    /* A boundary is too large to keep in the audit trail. */
    return edit->tries > 0 ? edit_write(request, edit->shape)
                           : await_audit(request, identity, "boundary", edit_on_audited);
}

static struct next edit_read(struct request *request)
{
    const struct edit *edit = request->input;
    request->on_failure = reply_unchanged;
    return await_pg(request, edit->kind->read, conditional_command(request), edit_on_read);
}

struct next await_edit(struct request *request, const struct edit_kind *kind)
{
    struct edit *edit = ARENA_NEW(&request->arena, struct edit, 1);
    *edit = (struct edit){ *(const struct address *)request->input, kind };
    request->input = edit;
    return edit_read(request);
}

static struct next removal_on_stored(struct request *request, const struct row *row)
{
    return await_sync_after_write(request, row, reply_empty);
}

struct next city_or_zone_delete(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, conditional_command(request),
                    removal_on_stored);
}

struct next reply_revision(struct request *request, int status, const char *text, int64_t revision)
{
    request_add_entity_tag(request, revision);
    return reply_json_text(request, status, text);
}
