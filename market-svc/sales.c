/* Sales as operators set them, the way of an order into its batch, and its cancellation. */
#include "cache.h"
#include "inputs.h"
#include "io/postgres/batch.h"
#include "routes.h"

static const char *const ticket_members[] = { "stock", "price", "voucher_amount", "voucher_days" };

static bool body_has(const struct request *request, const char *name)
{
    const json_t *member = json_object_get(request->body, name);
    return member && !json_is_null(member);
}

static bool ids_repeat(const json_t *ticket_types)
{
    json_auto_t *ids = json_object();
    for (size_t i = 0; i < json_array_size(ticket_types); i++)
        json_object_set(ids, json_get_text(json_array_get(ticket_types, i), "id"), json_true());
    return json_object_size(ids) < json_array_size(ticket_types);
}

/* Takes the reference. */
static struct next sale_write(struct request *request, json_t *command)
{
    json_keep(&request->arena, command);
    for (size_t i = 0; i < G_N_ELEMENTS(ticket_members); i++)
        if (body_has(request, "ticket_types") && body_has(request, ticket_members[i]))
            return reply_fault(request, ticket_members[i], "belongs in each of the ticket_types");
    if (ids_repeat(json_object_get(command, "ticket_types")))
        return reply_fault(request, "ticket_types", "must each have an id of their own");
    return await_pg(request, request->route->variant, json_incref(command), reply_written);
}

struct next sale_create(struct request *request, const void *input)
{
    if (json_array_size(json_object_get(request->body, "ticket_types")) > 0)
        return sale_write(request, command_of(request));
    if (!body_has(request, "stock") || !body_has(request, "price"))
        return reply_fault(request, body_has(request, "stock") ? "price" : "stock",
                           "is required of a sale without ticket_types");

    json_t *command = command_of(request);
    json_t *only = json_pack("{s:s, s:s}", "id", "standard", "name", "Standard");
    for (size_t i = 0; i < G_N_ELEMENTS(ticket_members); i++)
        json_object_set(only, ticket_members[i], json_object_get(command, ticket_members[i]));
    json_object_set_new(command, "ticket_types", json_pack("[o]", only));
    return sale_write(request, command);
}

/* A null takes the end away. Of any other member it says nothing. */
struct next sale_edit(struct request *request, const void *input)
{
    json_t *command = command_of(request);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (request->body, name, value)
        if (json_is_null(value) && strcmp(name, "closes_at") != 0)
            json_object_del(command, name);
    return sale_write(request, command);
}

static bool sale_is_short(const json_t *sale, const struct order_input *order)
{
    const json_t *types = json_object_get(sale, "ticket_types");
    for (size_t i = 0; i < json_array_size(types); i++) {
        const json_t *type = json_array_get(types, i);
        if (order->ticket_type ? strcmp(order->ticket_type, json_get_text(type, "id")) == 0
                               : json_array_size(types) == 1)
            return json_get_integer(type, "remaining") == 0;
    }
    return false;
}

static bool request_prefers_async(const struct request *request)
{
    const char *preferences = http_header(&request->http, HEADER_PREFER);
    return preferences && strcasestr(preferences, "respond-async");
}

static struct next order_on_placed(struct request *request, const struct row *row)
{
    if (row->status == 202) {
        const char *id = json_get_text(row_json(request, row), "id");
        request_add_header(request, "Location", arena_printf(&request->arena, "/v1/orders/%s", id));
        request_add_header(request, "Preference-Applied", "respond-async");
    }
    return reply_row(request, row);
}

struct next order_place(struct request *request, const void *input)
{
    /* An order's id has three hexadecimal digits for its place in its batch. */
    static const struct batching orders = { "market.orders_place", 512, .lists_callers = true,
                                            .on_committed = changes_follow };
    const struct order_input *order = input;
    bool queued = request_prefers_async(request);
    if (!queued && sale_is_short(cache_for_shedding(request, order->id), order))
        return reply_problem(request, PROBLEM_sold_out, NULL);
    json_t *entry = json_pack("{s:s?, s:I, s:b}", "ticket_type", order->ticket_type, "quantity",
                              (json_int_t)order->quantity, "queued", queued);
    return await_batch(request, &orders, order->id, entry, order_on_placed);
}

static struct next cancel_on_recalled(struct request *request, int status, json_t *answer)
{
    json_t *command = command_of(request);
    json_object_set_new(command, "recalled", json_true());
    request->on_failure = reply_outcome_unknown;
    return await_pg(request, "market.order_cancel", command, reply_written);
}

/* Money for vouchers is owed back only once trip-svc has voided them, unused. */
static struct next cancel_on_tried(struct request *request, const struct row *row)
{
    if (row->status != 202)
        return reply_written(request, row);
    return await_peer(request, trip_svc, "/internal/voucher-recalls",
                      json_incref(row_json(request, row)), cancel_on_recalled);
}

struct next order_cancel(struct request *request, const void *input)
{
    return await_pg(request, "market.order_cancel", command_of(request), cancel_on_tried);
}
