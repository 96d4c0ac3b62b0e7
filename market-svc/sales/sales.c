/* Validates what operators send to create or edit a sale. sql/functions/market/sales/sales.sql
 * stores it. */
#include "sales/sales.h"

#include "api/domain/market_limits.h"
#include "fields.h"
#include "io/http/router.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "writes/write.h"

enum { STOCK_MAX = 1000000000 };

/* Holds either a sale or one of its ticket types, because a sale with a single ticket type may
 * give that type's fields as its own. */
struct sale_input {
    const char *id, *name, *title, *currency;
    int64_t stock, price, voucher_amount, voucher_days, per_buyer_limit, hold_s;
    struct instant opens_at, closes_at;
    struct list ticket_types;
};

#define TICKET_FIELDS(...)                                              \
    FIELD(struct sale_input, stock, .max = STOCK_MAX, __VA_ARGS__),     \
        FIELD(struct sale_input, price, .max = PRICE_MAX, __VA_ARGS__), \
        DEFAULTED(struct sale_input, voucher_amount, 0, 0, PRICE_MAX),  \
        DEFAULTED(struct sale_input, voucher_days, 90, 1, 3650)

static const struct field ticket_type_fields[] = {
    FIELD(struct sale_input, id, .max = TICKET_TYPE_ID_MAX, .check = slug_check),
    FIELD(struct sale_input, name, .optional = true, .max = TITLE_MAX),
    TICKET_FIELDS(),
};
static const struct schema ticket_type_schema = SCHEMA(struct sale_input, ticket_type_fields);

#define SALE_FIELDS                                                                             \
    TICKET_FIELDS(.optional = true),                                                            \
        FIELD(struct sale_input, ticket_types, .optional = true, .schema = &ticket_type_schema, \
              .max = TICKET_TYPES_MAX),                                                         \
        DEFAULTED(struct sale_input, per_buyer_limit, 1, 1, STOCK_MAX),                         \
        DEFAULTED(struct sale_input, hold_s, 600, 1, HOLD_MAX_S),                               \
        FIELD(struct sale_input, opens_at, .optional = true),                                   \
        FIELD(struct sale_input, closes_at, .optional = true)

static const struct field sale_fields[] = {
    FIELD(struct sale_input, title, .max = TITLE_MAX),
    CURRENCY_FIELD(struct sale_input),
    SALE_FIELDS,
};
const struct schema sale_schema = SCHEMA(struct sale_input, sale_fields);

static const struct field sale_edit_fields[] = {
    ID_FIELD(struct sale_input),
    FIELD(struct sale_input, title, .optional = true, .min = 1, .max = TITLE_MAX),
    SALE_FIELDS,
};
const struct schema sale_edit_schema = SCHEMA(struct sale_input, sale_edit_fields);

static const struct field sale_list_fields[] = { NEWEST_FIRST(struct page) };
const struct schema sale_list_schema = SCHEMA(struct page, sale_list_fields);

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

/* Checks the ticket types in ways that the schema cannot, and stores the sale. Takes over the
 * reference to `command`. */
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

/* A sale without `ticket_types` gets one, named Standard, from its own stock and price. */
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

/* A null `closes_at` makes the sale open-ended. Any other null member is taken as left out. */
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
