/* market-svc's handlers and jobs. */
#pragma once

#include "io/http/router.h"
#include "io/outbound/outbox_relay.h"
#include "io/postgres/command.h"
#include "io/postgres/gauges.h"
#include "io/postgres/postgres.h"

extern struct peer *trip_svc;
extern const struct sql_gauges market_census;
extern struct outbox_relay news_relay; /* of vouchers and settled trips, to trip-svc */
extern const char *erasure_record_path;
extern struct job queue_job, holds_job, auctions_job, suspended_job, watchers_job;

/* Acts on the notes of a write, if it has any: caches its `item`, and wakes the jobs that it may
 * have made work for. */
void changes_follow(struct request *request, const struct row *row);

/* Gives the reply an ETag, if the row is one sale or auction. */
void item_tag(struct request *request, const struct row *row);

/* The step that follows a write's changes, and hands the row to the client. */
struct next reply_written(struct request *request, const struct row *row);

/* These run the SQL function that the route's variant names. */
struct next sql_write(struct request *request, const void *input);
struct next sql_browse(struct request *request, const void *input);

struct next sale_create(struct request *request, const void *input);
struct next sale_edit(struct request *request, const void *input);
struct next order_place(struct request *request, const void *input);
struct next order_cancel(struct request *request, const void *input);
struct next bid_place(struct request *request, const void *input);
struct next auction_stream(struct request *request, const void *input);

struct next person_export(struct request *request, const void *input);
struct next person_erase(struct request *request, const void *input);

struct next payment_create(struct request *request, const void *input);
struct next payments_get(struct request *request, const void *input);
struct next providers_get(struct request *request, const void *input);
struct next vnpay_ipn(struct request *request, const void *input);
struct next vnpay_return(struct request *request, const void *input);
struct next stripe_webhook(struct request *request, const void *input);
