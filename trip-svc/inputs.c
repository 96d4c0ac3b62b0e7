/* What each of trip-svc's routes takes. */
#include "inputs.h"

#include "api/domain/city.h"
#include "api/domain/search_terms.h"
#include "api/paging.h"
#include "routes.h"

/* An id of the wrong shape is no error: it just finds nothing. */
enum { ID_MAX = HTTP_HEAD_MAX, REASON_MAX = 500 };

#define ACTION_FIELDS                                                          \
    FIELD(struct trip_input, trip_id, .max = ID_MAX),                          \
        FIELD(struct trip_input, reason, .optional = true, .max = REASON_MAX), \
        DEFAULTED(struct trip_input, version, 0, 1, INT32_MAX)

static const struct field action_fields[] = { ACTION_FIELDS };
const struct schema trip_schema = { action_fields, 1, sizeof(struct trip_input) };
const struct schema trip_action_schema = SCHEMA(struct trip_input, action_fields);

static const struct field assign_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, driver_id, .max = PERSON_ID_MAX),
};
const struct schema trip_assign_schema = SCHEMA(struct trip_input, assign_fields);

static const struct field unassign_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, driver_id, .optional = true, .min = 1, .max = PERSON_ID_MAX),
};
const struct schema trip_unassign_schema = SCHEMA(struct trip_input, unassign_fields);

#define CODE_FIELD FIELD(struct trip_input, code, .optional = true, .min = 4, .max = 4)

static const struct field start_fields[] = { ACTION_FIELDS, CODE_FIELD };
const struct schema trip_start_schema = SCHEMA(struct trip_input, start_fields);

static const struct field complete_fields[] = {
    ACTION_FIELDS,
    CODE_FIELD,
    FIELD(struct trip_input, as_quoted, .optional = true),
    FIELD(struct trip_input, dropped_off_at, .optional = true),
};
const struct schema trip_complete_schema = SCHEMA(struct trip_input, complete_fields);

static const struct field confirm_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, ready_at),
};
const struct schema trip_confirm_schema = SCHEMA(struct trip_input, confirm_fields);

static const struct field offer_fields[] = {
    FIELD(struct offer_input, offer_id, .max = ID_MAX),
    FIELD(struct offer_input, amount, .max = 1e15),
};
const struct schema offer_schema = { offer_fields, 1, sizeof(struct offer_input) };
const struct schema counter_schema = SCHEMA(struct offer_input, offer_fields);

struct trip_list_input {
    int64_t limit;
    const char *after, *rider_id, *driver_id, *merchant_id, *passenger, *city;
    int status, product;
    bool stuck;
};

static const char *const statuses[] = { "ordered", "scheduled",   "searching", "accepted",
                                        "arrived", "in_progress", "completed", "canceled",
                                        "expired", NULL };

static const struct field trip_list_fields[] = {
    PAGE_FIELDS(struct trip_list_input, .check = id_cursor_check),
    FIELD(struct trip_list_input, rider_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, driver_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, merchant_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct trip_list_input, passenger, .optional = true, .max = 200),
    FIELD(struct trip_list_input, product, .optional = true, .fallback = NO_CHOICE,
          .choices = products),
    FIELD(struct trip_list_input, stuck, .optional = true),
    FIELD(struct trip_list_input, city, .optional = true, .max = CITY_ID_MAX),
    FIELD(struct trip_list_input, status, .optional = true, .fallback = NO_CHOICE,
          .choices = statuses),
};
const struct schema trip_list_schema = SCHEMA(struct trip_list_input, trip_list_fields);

static const struct field activity_fields[] = { FIELD(struct trip_list_input, city,
                                                      .max = CITY_ID_MAX) };
const struct schema activity_schema = SCHEMA(struct trip_list_input, activity_fields);

struct audit_input {
    int64_t limit;
    const char *after, *operator_id;
};

static const struct field audit_fields[] = {
    PAGE_FIELDS(struct audit_input, .check = number_cursor_check),
    FIELD(struct audit_input, operator_id, .optional = true, .max = PERSON_ID_MAX),
};
const struct schema audit_schema = SCHEMA(struct audit_input, audit_fields);

struct driver_input {
    const char *driver_id;
    bool online;
    struct vehicle vehicle;
    json_t *id, *suspended, *offers, *trips, *stops, *stops_version, *rating;
};

static const struct field driver_fields[] = { FIELD(struct driver_input, driver_id,
                                                    .max = PERSON_ID_MAX) };
const struct schema driver_schema = SCHEMA(struct driver_input, driver_fields);

static const struct field driver_put_fields[] = {
    FIELD(struct driver_input, online),
    FIELD(struct driver_input, vehicle, .optional = true, .schema = &vehicle_schema),
    /* The rest of what a GET gives may be sent back, and is ignored. */
    FIELD(struct driver_input, id, .optional = true),
    FIELD(struct driver_input, suspended, .optional = true),
    FIELD(struct driver_input, offers, .optional = true),
    FIELD(struct driver_input, trips, .optional = true),
    FIELD(struct driver_input, stops, .optional = true),
    FIELD(struct driver_input, stops_version, .optional = true),
    FIELD(struct driver_input, rating, .optional = true),
};
const struct schema driver_put_schema = SCHEMA(struct driver_input, driver_put_fields);

struct suspension_input {
    const char *person_id, *reason;
};

static const struct field suspension_fields[] = {
    FIELD(struct suspension_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct suspension_input, reason, .optional = true, .max = REASON_MAX),
};
const struct schema suspension_schema = { suspension_fields, 1, sizeof(struct suspension_input) };
const struct schema suspension_put_schema = SCHEMA(struct suspension_input, suspension_fields);

/* dispatch-svc speaks for the client, whose caller and key it passes on. */
struct booking_input {
    json_t *caller, *idempotency, *ride, *billing;
    const char *rider_id, *city, *voucher;
    struct dispatch_rules dispatch;
};

static const struct field booking_fields[] = {
    FIELD(struct booking_input, caller),
    FIELD(struct booking_input, idempotency, .optional = true),
    FIELD(struct booking_input, ride),
    FIELD(struct booking_input, rider_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct booking_input, city, .max = CITY_ID_MAX),
    FIELD(struct booking_input, billing, .optional = true),
    FIELD(struct booking_input, voucher, .optional = true, .max = 64),
    FIELD(struct booking_input, dispatch, .schema = &dispatch_rules_schema),
};
const struct schema booking_schema = SCHEMA(struct booking_input, booking_fields);
const struct schema replay_schema = { booking_fields, 2, sizeof(struct booking_input) };

struct round_input {
    int64_t limit;
    const char *after, *holder;
    bool newcomers;
    json_t *turns, *proposals;
    struct list drivers;
};

static const struct field round_fields[] = {
    PAGE_FIELDS(struct round_input),
    FIELD(struct round_input, holder, .max = 300),
    FIELD(struct round_input, turns, .optional = true),
    FIELD(struct round_input, newcomers, .optional = true),
};
const struct schema round_schema = SCHEMA(struct round_input, round_fields);

static const struct field proposals_fields[] = { FIELD(struct round_input, proposals) };
const struct schema proposals_schema = SCHEMA(struct round_input, proposals_fields);

static const struct field plans_fields[] = { FIELD(struct round_input, drivers, .max = 1000) };
const struct schema plans_schema = SCHEMA(struct round_input, plans_fields);

struct demand_input {
    const char *city;
    int64_t window_s, limit;
};

static const struct field demand_fields[] = {
    FIELD(struct demand_input, city, .max = CITY_ID_MAX),
    FIELD(struct demand_input, window_s, .max = 3600),
    FIELD(struct demand_input, limit, .max = 20000),
};
const struct schema demand_schema = SCHEMA(struct demand_input, demand_fields);

struct market_input {
    json_t *vouchers, *settlements, *caller;
    const char *trip_id;
};

static const struct field vouchers_fields[] = {
    FIELD(struct market_input, vouchers, .optional = true),
    FIELD(struct market_input, settlements, .optional = true),
};
const struct schema vouchers_schema = SCHEMA(struct market_input, vouchers_fields);

static const struct field due_fields[] = {
    FIELD(struct market_input, caller),
    FIELD(struct market_input, trip_id, .max = ID_MAX),
};
const struct schema due_schema = SCHEMA(struct market_input, due_fields);
