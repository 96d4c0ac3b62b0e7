/* Names the gauge for each figure that market.census() counts. */
#include "census.h"

static struct gauge gauges[] = {
    { "orders_queued",
      { "flagfall_orders_queued", METRIC_GAUGE, "Orders that await their stock." REPEATED } },
    { "payments_unclaimed",
      { "flagfall_payments_unclaimed", METRIC_GAUGE,
        "Payments whose money bought nothing, and is owed back." REPEATED } },
    { "voucher_lag_s",
      { "flagfall_voucher_lag_seconds", METRIC_GAUGE,
        "The age of the oldest voucher that trip-svc has yet to hear of." REPEATED } },
    { 0 },
};

const struct sql_gauges market_gauges = { "market.census", gauges };
