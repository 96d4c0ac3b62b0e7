/* Refuses an order that the cache shows to be sold out, and adds any other to its sale's next
 * batch. sql/functions/market/sales/order_placement.sql decides the batch. */
#include "sales/order_placement.h"

#include "cache/cache.h"
#include "fields.h"
#include "io/postgres/batch.h"
#include "sales/sales.h"
#include "writes/write.h"

/* A batch must not outgrow the three hexadecimal digits that an order's id has for its place. */
enum { ORDER_BATCH_MAX = 512 };

/* The queue is woken after this delay, so that the orders of several batches are decided together.
 */
enum { QUEUE_GATHER_MS = 10 };

struct order_input {
    const char *id, *ticket_type;
    int64_t quantity;
};

static const struct field order_fields[] = {
    ID_FIELD(struct order_input),
    DEFAULTED(struct order_input, quantity, 1, 1, QUANTITY_MAX),
    FIELD(struct order_input, ticket_type, .optional = true, .min = 1, .max = TICKET_TYPE_ID_MAX),
};
const struct schema order_schema = SCHEMA(struct order_input, order_fields);

/* Whether the cached sale, which may be NULL, shows that the ordered ticket type has run out. */
static bool ticket_type_is_sold_out(const json_t *sale, const struct order_input *order)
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

static void batch_on_committed(struct request *batch, const struct row *row)
{
    write_notes_apply(batch, row);
    if (json_is_true(json_object_get(row_notes(batch, row), "queued")))
        job_wake(&queue_job, QUEUE_GATHER_MS);
}

struct next order_place(struct request *request, const void *input)
{
    static const struct batching orders = { "market.orders_place", ORDER_BATCH_MAX,
                                            .lists_callers = true,
                                            .on_committed = batch_on_committed };
    const struct order_input *order = input;
    bool queued = request_prefers_async(request);
    if (!queued &&
        ticket_type_is_sold_out(cache_item_for_shedding(request, ITEM_SALE, order->id), order))
        return reply_problem(request, PROBLEM_sold_out, NULL);
    json_t *entry = json_pack("{s:s?, s:I, s:b}", "ticket_type", order->ticket_type, "quantity",
                              (json_int_t)order->quantity, "queued", queued);
    return await_batch(request, &orders, order->id, entry, order_on_placed);
}

/* The sale whose queue was served last. Sales take turns, or one with a long queue would hold up
 * the others. */
static char last_sale_id[40];

static struct next queue_on_drained(struct request *request, const struct row *row)
{
    const char *sale = json_get_text(json_object_get(row_notes(request, row), "item"), "id");
    g_strlcpy(last_sale_id, sale ? sale : "", sizeof last_sale_id);
    return write_job_continue(request, row);
}

static struct next queue_run(struct request *request)
{
    return await_pg(request, "market.order_queue_drain", json_pack("{s:s}", "id", last_sale_id),
                    queue_on_drained);
}

struct job queue_job = { "queue", 250, queue_run };
