/* The providers' names, and the charge that each of them is given. */
#include "providers/provider.h"

#include "base/formats/timestamp.h"

const char *const provider_names[] = { "manual", "vnpay", "stripe", NULL };

bool provider_is_set_up(const struct provider *provider)
{
    return !provider->is_configured || provider->is_configured();
}

struct charge payment_charge(const json_t *payment, struct arena *arena)
{
    const char *order = json_get_text(payment, "order_id");
    struct charge charge = {
        json_get_text(payment, "id"),
        json_get_text(payment, "currency"),
        arena_printf(arena, "%s %s", order ? "Order" : "Trip",
                     strrchr(order ? order : json_get_text(payment, "trip_id"), '-') + 1),
        json_get_integer(payment, "amount"),
        .page_id = json_get_text(payment, "page_id"),
        .must_end = json_get_boolean(payment, "is_over"),
    };
    for (int i = 0; provider_names[i]; i++)
        if (strcmp(provider_names[i], json_get_text(payment, "provider")) == 0)
            charge.provider = i;
    timestamp_parse(json_get_text(payment, "created_at"), &charge.created_at_ms);
    timestamp_parse(json_get_text(payment, "expires_at"), &charge.expires_at_ms);
    return charge;
}
