/* A driver's answers to an offer. */
#include "routes.h"
#include "streams/notices.h"

struct offer_input {
    const char *offer_id;
    int64_t amount;
};

static const struct field offer_fields[] = {
    FIELD(struct offer_input, offer_id, .max = ID_MAX),
    FIELD(struct offer_input, amount, .max = 1e15),
};
const struct schema offer_schema = { offer_fields, 1, sizeof(struct offer_input) };
const struct schema counter_schema = SCHEMA(struct offer_input, offer_fields);

static struct next accept_without_marker(struct request *request, enum problem problem)
{
    return trip_step(request, request->input);
}

static struct next accept_on_marker(struct request *request, const redis_value *values)
{
    if (g_strcmp0(value_text(values[0]), request->caller.id) == 0)
        return reply_problem(request, PROBLEM_offer_taken, NULL);
    return trip_step(request, request->input);
}

/* When many drivers race for one trip, a marker in Redis lets the losers be refused without a
 * query. It is written only after its offer is lost for good, so it can never refuse the winner, or
 * the winner's retry. */
struct next offer_accept(struct request *request, const void *input)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "GET");
    redis_lost_offer_key(call, ((const struct offer_input *)input)->offer_id);
    request->on_failure = accept_without_marker;
    return await_redis(call, accept_on_marker);
}
