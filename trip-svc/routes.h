/* What the table of routes in main.c names: each subject's input schemas, handlers and jobs. A
 * route's variant is the string that follows its handler in that table. */
#pragma once

#include "io/http/router.h"
#include "io/outbound/peer.h"
#include "io/postgres/command.h"
#include "io/postgres/gauges.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"

enum {
    ID_MAX = HTTP_HEAD_MAX, /* an id of the wrong shape is not an error: it just finds nothing */
    REMARK_MAX = 500,       /* bytes of a reason, a comment, a note or a resolution */
};

extern struct peer *geo_svc, *map_svc;

/* lifecycle/. Each step's handler applies the action that its route's variant names. */
struct trip_input {
    const char *trip_id, *reason, *driver_id, *code;
    struct instant ready_at, dropped_off_at;
    int64_t version; /* the one that the caller saw, or 0 */
    bool as_quoted;
};
extern const struct schema booking_schema, replay_schema, trip_schema, trip_list_schema,
    trip_action_schema, trip_assign_schema, trip_unassign_schema, trip_start_schema,
    trip_complete_schema, trip_confirm_schema;
struct next booking_post(struct request *request, const void *input);
struct next trip_step(struct request *request, const void *input);
struct next trip_step_at_place(struct request *request, const void *input);
struct next trip_complete(struct request *request, const void *input);
struct next trip_assign(struct request *request, const void *input);
struct next trip_confirm(struct request *request, const void *input);
extern struct job deadlines_job, silence_job;

/* matching/ */
extern const struct schema offer_schema, counter_schema, round_schema, proposals_schema,
    itineraries_schema, demand_schema;
struct next offer_accept(struct request *request, const void *input);

/* reservations/ */
extern const struct schema booking_list_schema;

/* drivers/ */
extern const struct schema driver_schema, driver_put_schema;
struct next driver_put(struct request *request, const void *input);
extern struct job epoch_job;

/* billing/. statement_get() runs the SQL function that its route's variant names. */
extern const struct schema statement_schema, statement_csv_schema, trips_csv_schema,
    market_updates_schema, amount_due_schema;
struct next trail_get(struct request *request, const void *input);
struct next statement_get(struct request *request, const void *input);
extern struct job pending_fares_job;

/* streams/. person_stream() streams what the SQL function of its route's variant returns. */
struct next trip_stream(struct request *request, const void *input);
struct next person_stream(struct request *request, const void *input);
struct next round_stream(struct request *request, const void *input);
extern struct job positions_job;

/* safety/ */
extern const struct schema rating_schema, alarm_close_schema, alarm_list_schema, suspension_schema,
    suspension_put_schema;
struct next sos_post(struct request *request, const void *input);
struct next suspension_put(struct request *request, const void *input);
void alarms_start(void);

/* privacy/ */
struct next export_post(struct request *request, const void *input);
struct next erasure_post(struct request *request, const void *input);

/* events/ */
extern const struct schema webhook_schema, webhook_id_schema, redelivery_schema, failures_schema;

/* monitoring/ */
struct activity_input {
    const char *city;
};
extern const struct schema activity_schema, audit_schema;
struct next quoted_times_get(struct request *request, const void *input);
void quoted_times_start(void);
extern struct job lessons_job;
extern const struct sql_gauges trip_gauges;
