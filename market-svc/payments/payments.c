/* The inputs of the payment routes that need only one SQL call. The rules are in
 * sql/functions/market/payments. */
#include "payments/payments.h"

#include "fields.h"
#include "io/http/auth.h"
#include "io/http/router.h"
#include "io/postgres/command.h"
#include "providers/registry.h"

struct confirm_input {
    const char *id, *reference;
};

static const struct field confirm_fields[] = {
    ID_FIELD(struct confirm_input),
    FIELD(struct confirm_input, reference, .optional = true, .max = TITLE_MAX),
};
const struct schema payment_confirm_schema = SCHEMA(struct confirm_input, confirm_fields);

struct payment_list_input {
    const char *after, *order_id, *trip_id, *payer_id;
    int64_t limit;
    int status;
};

static const char *const payment_statuses[] = { "pending",  "failed",      "paid", "unclaimed",
                                                "refunded", "written_off", NULL };
static const struct field payment_list_fields[] = {
    NEWEST_FIRST(struct payment_list_input),
    STATUS_FILTER(struct payment_list_input, payment_statuses),
    FILTER(struct payment_list_input, order_id),
    FILTER(struct payment_list_input, trip_id),
    FILTER(struct payment_list_input, payer_id),
};
const struct schema payment_list_schema = SCHEMA(struct payment_list_input, payment_list_fields);

struct ledger_input {
    const char *after, *payment_id;
    int64_t limit;
};

static const struct field ledger_fields[] = {
    PAGE_FIELDS(struct ledger_input, .check = number_cursor_check),
    FILTER(struct ledger_input, payment_id),
};
const struct schema ledger_schema = SCHEMA(struct ledger_input, ledger_fields);

/* A suspended rider must be able to see that a trip has been paid for, or they would pay again. */
struct next payments_get(struct request *request, const void *input)
{
    json_auto_t *filters = schema_write(&payment_list_schema, input);
    if (auth_has_suspended(&request->caller) &&
        (!json_get_text(filters, "trip_id") || request->caller.role != ROLE_RIDER))
        return reply_problem(request, PROBLEM_suspended, NULL);
    return sql_read(request, input);
}

struct next providers_get(struct request *request, const void *input)
{
    json_t *names = json_array();
    for (size_t i = 0; provider_names[i]; i++)
        if (provider_is_set_up(providers[i]))
            json_array_append_new(names, json_string(provider_names[i]));
    return reply_json(request, 200, json_pack("{s:o}", "providers", names));
}
