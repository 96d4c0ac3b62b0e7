/* market-svc: flash sales, auctions, and payments for those and for trips. */
#include "api/domain/erasure_record.h"
#include "api/domain/person.h"
#include "auctions/auctions.h"
#include "auctions/bids.h"
#include "auctions/stream.h"
#include "cache/browse.h"
#include "cache/cache.h"
#include "census.h"
#include "fields.h"
#include "io/daemon.h"
#include "io/http/router.h"
#include "io/postgres/command.h"
#include "payments/attempts.h"
#include "payments/payments.h"
#include "privacy/erasure.h"
#include "privacy/export.h"
#include "providers/inquiries.h"
#include "providers/settings.h"
#include "providers/stripe.h"
#include "providers/stripe_refunds.h"
#include "providers/vnpay.h"
#include "sales/order_placement.h"
#include "sales/orders.h"
#include "sales/sales.h"
#include "writes/outbox.h"
#include "writes/write.h"

static const char *trip_url;

static const struct setting market_settings[] = {
    PEER_SETTING(trip, trip_url),
    ERASURE_RECORD_SETTING(erasure_record_path),
    { 0 },
};

#define RIDER ROLE_RIDER
#define OPERATOR ROLE_OPERATOR
#define BUYERS (ROLE_RIDER | ROLE_OPERATOR)
#define SELLERS (ROLE_MERCHANT | ROLE_OPERATOR)
#define BROWSERS (ROLE_RIDER | ROLE_MERCHANT | ROLE_OPERATOR)
#define PAYERS (ROLE_RIDER | ROLE_DRIVER | ROLE_OPERATOR)

// clang-format off
static const struct route market_routes[] = {
    { "POST",  "/v1/sales/{id}/orders",    RIDER,    &order_schema,        order_place, .quiet = true },
    { "POST",  "/v1/auctions/{id}/bids",   RIDER,    &bid_schema,          bid_place,   .quiet = true },

    { "GET",   "/v1/sales/{id}",           BROWSERS, &id_schema,           sql_browse, "market.sale_get", .quiet = true },
    { "GET",   "/v1/sales",                BROWSERS, &sale_list_schema,    sql_browse, "market.sale_list", .quiet = true },
    { "POST",  "/v1/sales",                OPERATOR, &sale_schema,         sale_create, "market.sale_create" },
    { "PATCH", "/v1/sales/{id}",           OPERATOR, &sale_edit_schema,    sale_edit,  "market.sale_edit" },

    { "GET",   "/v1/orders/{id}",          BUYERS,   &id_schema,           sql_read,  "market.order_get", .quiet = true },
    { "GET",   "/v1/orders",               BUYERS,   &order_list_schema,   sql_read,  "market.order_list" },
    { "POST",  "/v1/orders/{id}/cancel",   BUYERS,   &id_schema,           order_cancel },
    { "POST",  "/v1/check-ins",            SELLERS | ROLE_DRIVER, &check_in_schema, sql_write, "market.check_in" },

    { "GET",   "/v1/auctions/{id}",        BROWSERS, &id_schema,           sql_browse, "market.auction_get", .quiet = true },
    { "GET",   "/v1/auctions",             BROWSERS, &auction_list_schema, sql_browse, "market.auction_list", .quiet = true },
    { "GET",   "/v1/auctions/{id}/bids",   BROWSERS, &bid_list_schema,     sql_read,   "market.bid_list" },
    { "GET",   "/v1/auctions/{id}/stream", BROWSERS, &id_schema,           auction_stream, .quiet = true },
    { "POST",  "/v1/auctions",             SELLERS,  &auction_schema,      sql_write, "market.auction_create" },
    { "PATCH", "/v1/auctions/{id}",        OPERATOR, &auction_edit_schema, sql_write, "market.auction_edit" },
    { "POST",  "/v1/auctions/{id}/cancel", SELLERS,  &id_schema,           sql_write, "market.auction_cancel" },

    { "POST",  "/v1/payments",              PAYERS,   &payment_schema,      payment_create, .at_once = 256,
      .admits_suspended = true },
    { "GET",   "/v1/payments",              PAYERS,   &payment_list_schema, payments_get, "market.payment_list",
      .admits_suspended = true },
    { "GET",   "/v1/payments/providers",    PAYERS,   &no_input,            providers_get, .admits_suspended = true },
    { "GET",   "/v1/payments/{id}",         PAYERS,   &id_schema,           sql_read,  "market.payment_get",
      .admits_suspended = true },
    { "POST",  "/v1/payments/{id}/confirm", OPERATOR | ROLE_DRIVER, &payment_confirm_schema, sql_write, "market.payment_confirm" },
    { "POST",  "/v1/payments/{id}/refund",  OPERATOR, &id_schema,           sql_write, "market.payment_refund" },
    { "POST",  "/v1/payments/{id}/write-off", OPERATOR, &id_schema,         sql_write, "market.payment_write_off" },
    { "GET",   "/v1/ledger",                OPERATOR, &ledger_schema,       sql_read,  "market.ledger_list" },

    { "GET",   "/v1/people/{person_id}/export", BROWSERS | ROLE_DRIVER, &export_schema, person_export, .at_once = 2 },
    { "POST",  "/v1/people/{person_id}/erase",  OPERATOR, &erase_schema,  person_erase, .at_once = 2 },

    { "GET",   "/v1/payments/vnpay/ipn",      ROLE_NONE, NULL, vnpay_ipn },
    { "GET",   "/v1/payments/vnpay/return",   ROLE_NONE, NULL, vnpay_return },
    { "POST",  "/v1/payments/stripe/webhook", ROLE_NONE, NULL, stripe_webhook },

    { "GET",   "/internal/census", ROLE_SERVICE, &no_input, sql_gauges_get, .quiet = true, .urgent = true, .at_once = 4 },
    { 0 },
};
// clang-format on

static void market_start(void)
{
    provider_settings_check();
    cache_start();
    sql_gauges_start(&market_gauges);
    trip_outbox_start(trip_url);
    job_start(&queue_job);
    job_start(&holds_job);
    job_start(&auctions_job);
    job_start(&suspensions_job);
    job_start(&watchers_job);
    inquiries_start();
    if (provider_is_set_up(&stripe_provider))
        job_start(&stripe_refunds_job);
}

int main(int argc, char **argv)
{
    static const struct daemon market = {
        .name = "market-svc",
        .summary = "Runs flash sales and auctions, and takes payments for orders and trips.",
        .settings = market_settings,
        .more_settings = provider_settings,
        .routes = market_routes,
        .is_ready = postgres_is_up,
        .unready = "PostgreSQL is down.",
        .start = market_start,
    };
    return daemon_main(&market, argc, argv);
}
