/* Orders the calls that wait for PostgreSQL: urgent ones first, and no caller with more than a fair
 * share. */
#include "io/postgres/queue.h"

#include "api/limits/fair_share.h"
#include "base/clock.h"

/* A lane holds one caller's calls. Only the caller's share of them is in the queue or on a
 * connection, and the rest are held here. So whoever comes next waits behind a few of a greedy
 * caller's calls, and not behind them all. */
struct lane {
    struct caller caller;
    GHashTable *table; /* the table of lanes that owns this one */
    int share, admitted;
    GQueue held;
};

struct expiry {
    int64_t limit_ms;
    GQueue calls;
};

static struct {
    int connections;
    GQueue urgent, waiting;
    GHashTable *lanes, *urgent_lanes; /* by caller */
} queue;

bool postgres_call_is_older(const struct postgres_call *call, int64_t limit_ms)
{
    return call && clock_steady_us() - call->since_us > limit_ms * 1000;
}

void postgres_queue_start(int connections)
{
    queue.connections = connections;
    queue.lanes = g_hash_table_new_full(caller_key_hash, caller_key_equal, NULL, g_free);
    queue.urgent_lanes = g_hash_table_new_full(caller_key_hash, caller_key_equal, NULL, g_free);
}

static GHashTable *lanes_for(const struct request *request)
{
    return request->urgent ? queue.urgent_lanes : queue.lanes;
}

/* Finds or makes the caller's lane. An SOS is urgent, so it has a lane apart from the caller's
 * other calls. That lane gets one connection, since a second call would only wait for the first
 * one's lock on the alarm. */
static struct lane *lane_of(const struct request *request)
{
    const struct caller *caller = &request->caller;
    if (caller->role == ROLE_NONE || caller->role == ROLE_SERVICE)
        return NULL;
    GHashTable *table = lanes_for(request);
    struct lane *lane = g_hash_table_lookup(table, caller);
    if (!lane) {
        lane = g_new(struct lane, 1);
        *lane = (struct lane){ *caller, table, fair_share(caller, queue.connections) };
        if (request->urgent && caller->role != ROLE_OPERATOR)
            lane->share = 1;
        g_hash_table_insert(table, &lane->caller, lane);
    }
    return lane;
}

unsigned postgres_queue_length(void)
{
    return queue.waiting.length;
}

bool postgres_queue_is_full(const struct request *request)
{
    const struct lane *lane = g_hash_table_lookup(lanes_for(request), &request->caller);
    return (!request->urgent && queue.waiting.length >= POSTGRES_QUEUE_MAX) ||
           (lane && lane->held.length >= POSTGRES_QUEUE_MAX);
}

/* Moves a call into the queue. Its wait is timed afresh, which keeps the queue in order of age. */
static void call_admit(struct postgres_call *call)
{
    if (call->lane)
        call->lane->admitted++;
    call->since_us = clock_steady_us();
    g_queue_push_tail(call->request->urgent ? &queue.urgent : &queue.waiting, call);
}

void postgres_queue_add(struct postgres_call *call)
{
    call->lane = lane_of(call->request);
    if (call->lane && call->lane->admitted == call->lane->share)
        g_queue_push_tail(&call->lane->held, call);
    else
        call_admit(call);
}

struct postgres_call *postgres_queue_next(void)
{
    return g_queue_pop_head(queue.urgent.length > 0 ? &queue.urgent : &queue.waiting);
}

void postgres_queue_release(struct postgres_call *call)
{
    struct lane *lane = g_steal_pointer(&call->lane);
    if (!lane)
        return;
    lane->admitted--;
    if (lane->held.length > 0)
        call_admit(g_queue_pop_head(&lane->held));
    else if (lane->admitted == 0)
        g_hash_table_remove(lane->table, &lane->caller);
}

static void expire_held(void *caller, void *lane, void *context)
{
    struct expiry *expiry = context;
    GQueue *held = &((struct lane *)lane)->held;
    while (postgres_call_is_older(g_queue_peek_head(held), expiry->limit_ms))
        g_queue_push_tail(&expiry->calls, g_queue_pop_head(held));
}

static void expire_admitted(GQueue *calls, struct expiry *expiry)
{
    while (postgres_call_is_older(g_queue_peek_head(calls), expiry->limit_ms)) {
        struct postgres_call *call = g_queue_pop_head(calls);
        postgres_queue_release(call);
        g_queue_push_tail(&expiry->calls, call);
    }
}

/* Calls are refused only after the tables have been walked, since a refused request may call again
 * and so add a lane. */
void postgres_queue_expire(int64_t limit_ms, void (*refuse)(const struct postgres_call *call))
{
    struct expiry expiry = { limit_ms, G_QUEUE_INIT };
    g_hash_table_foreach(queue.urgent_lanes, expire_held, &expiry);
    g_hash_table_foreach(queue.lanes, expire_held, &expiry);
    expire_admitted(&queue.urgent, &expiry);
    expire_admitted(&queue.waiting, &expiry);
    while (expiry.calls.length > 0)
        refuse(g_queue_pop_head(&expiry.calls));
}
