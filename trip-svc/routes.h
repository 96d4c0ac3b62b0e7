/* trip-svc's handlers, their inputs, and its jobs. */
#pragma once

#include "io/http/router.h"
#include "io/outbound/outbox_relay.h"
#include "io/postgres/command.h"
#include "io/postgres/gauges.h"
#include "io/postgres/postgres.h"

extern struct peer *geo_svc;
extern const char *webhook_networks, *kafka_topic;

extern const struct schema webhook_schema, webhook_id_schema, redelivery_schema, failures_schema;
extern const struct schema trip_schema, trip_action_schema, trip_assign_schema,
    trip_unassign_schema, trip_start_schema, trip_complete_schema, trip_confirm_schema,
    trip_list_schema, offer_schema, counter_schema, activity_schema, audit_schema;
extern const struct schema driver_schema, driver_put_schema, suspension_schema,
    suspension_put_schema;
extern const struct schema booking_schema, replay_schema, round_schema, proposals_schema,
    plans_schema, demand_schema, vouchers_schema, due_schema;

/* The step that spreads the news of a write, and hands its row to the client. */
struct next reply_written(struct request *request, const struct row *row);

/* These run the SQL function that the route's variant names. */
struct next sql_write(struct request *request, const void *input);
struct next sql_forward(struct request *request, const void *input);

/* These apply the rule that the route's variant names. */
struct next trip_act(struct request *request, const void *input);
struct next trip_step(struct request *request, const void *input);
struct next trip_complete(struct request *request, const void *input);
struct next trip_assign(struct request *request, const void *input);
struct next trip_confirm(struct request *request, const void *input);
struct next offer_accept(struct request *request, const void *input);

/* Applies the command again with what the trail of the span measures. If that cannot be told yet,
 * the fare is left to `fares_job`. Takes the command. */
struct next await_metered(struct request *request, json_t *command, json_t *span);
struct next trail_get(struct request *request, const void *input);

struct next driver_put(struct request *request, const void *input);
struct next trip_stream(struct request *request, const void *input);
/* Streams what the SQL function that the route's variant names returns. */
struct next person_stream(struct request *request, const void *input);

enum { REMARK_MAX = 500 }; /* bytes of a rating's comment, or of an alarm's note or resolution */
extern const struct schema rating_schema, alarm_close_schema, alarm_list_schema;
struct next sos_post(struct request *request, const void *input);
void alarms_start(void);

struct next suspension_put(struct request *request, const void *input);

/* Runs the SQL function that the route's variant names, with the city's time zone. */
struct next period_get(struct request *request, const void *input);
extern const struct schema statement_schema, statement_csv_schema, trips_csv_schema;

struct next export_post(struct request *request, const void *input);
struct next erasure_post(struct request *request, const void *input);

extern const struct sql_gauges trip_census;
extern struct outbox_relay states_relay;
extern struct job epoch_job, deadlines_job, fares_job, silence_job, positions_job;
