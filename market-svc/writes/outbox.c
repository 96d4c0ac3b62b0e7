/* Sets up the shared outbox relay with the functions of sql/functions/market/writes/outbox.sql. */
#include "writes/outbox.h"

struct peer *trip_svc;
struct outbox_relay trip_outbox = { "market.outbox_claim", "/internal/market-news",
                                    "market.outbox_clear" };

void trip_outbox_start(const char *trip_url)
{
    trip_svc = peer_new("trip-svc", "trip-url", trip_url, 5000);
    outbox_relay_start(&trip_outbox, trip_svc);
}
