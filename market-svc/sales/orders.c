/* The inputs of the order routes, and the two writes that take more than one SQL call. */
#include "sales/orders.h"

#include "fields.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "writes/outbox.h"
#include "writes/write.h"

struct order_list_input {
    const char *after, *sale_id, *auction_id, *buyer_id;
    int64_t limit;
    int status;
};

static const char *const order_statuses[] = { "queued",   "refused", "held", "paid",
                                              "canceled", "expired", NULL };
static const struct field order_list_fields[] = {
    NEWEST_FIRST(struct order_list_input),
    STATUS_FILTER(struct order_list_input, order_statuses),
    FILTER(struct order_list_input, sale_id),
    FILTER(struct order_list_input, auction_id),
    FILTER(struct order_list_input, buyer_id),
};
const struct schema order_list_schema = SCHEMA(struct order_list_input, order_list_fields);

struct check_in_input {
    const char *code;
};

static const struct field check_in_fields[] = { FIELD(struct check_in_input, code, .max = 64,
                                                      .unaudited = true) };
const struct schema check_in_schema = SCHEMA(struct check_in_input, check_in_fields);

static struct next cancel_on_recalled(struct request *request, int status, json_t *answer)
{
    json_t *command = command_of(request);
    json_object_set_new(command, "recalled", json_true());
    request->on_failure = reply_outcome_unknown;
    return await_pg(request, "market.order_cancel", command, reply_written);
}

/* A 202 means that the order has vouchers that cost money. That is owed back only if they are
 * unused, so trip-svc must void them before the cancellation is tried again. */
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

static struct next holds_run(struct request *request)
{
    return await_pg(request, "market.holds_expire", NULL, write_job_continue);
}

struct job holds_job = { "holds", 200, holds_run };
