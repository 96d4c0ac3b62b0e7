/* Sends each of a call's commands to the node that has its key, and matches each node's replies to
 * its commands in order. */
#include "io/redis/redis.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/formats/hash_slot.h"
#include "io/dependency.h"
#include "io/process/loop.h"
#include "io/redis/nodes.h"

enum { UNANSWERED_MAX = 32768, ANSWER_WAIT_MS = 2000, TICK_MS = 100, RESEND_MS = 10, MAP_MS = 500 };
enum { LARGE_CALL_BYTES = 2048 };

static struct {
    struct dependency dependency;
    size_t unanswered;
    GQueue delayed; /* commands to send again, because their slot is moving between nodes */
    struct event *resend, *end_of_turn;
    bool is_map_asked, has_read_map;
} redis;

/* These markers hold a place in a node's queue of sent commands for replies that belong to no
 * call. */
static struct redis_command map_query, role_query, asking;

static bool is_overdue(int64_t sent_us)
{
    return clock_steady_us() - sent_us > ANSWER_WAIT_MS * INT64_C(1000);
}

static struct next call_fail(const struct redis_call *call, const redisReply *error)
{
    /* A full server must not open the breaker, which would shut out the calls that free memory. */
    if (!error && call->met_full_node && !call->may_have_run) {
        series_add(redis.dependency.failures, 1);
        return request_fail(call->request, PROBLEM_unavailable, "redis is out of memory");
    }
    if (!error)
        return dependency_failed(&redis.dependency, call->request,
                                 call->may_have_run ? PROBLEM_outcome_unknown : PROBLEM_unavailable,
                                 call->lost_cause);
    bool bug = g_str_has_prefix(error->str, "ERR") || g_str_has_prefix(error->str, "WRONGTYPE");
    return dependency_failed(&redis.dependency, call->request,
                             bug ? PROBLEM_internal_error : PROBLEM_unavailable, error->str);
}

static struct next call_resume(const struct redis_call *call, const redis_value *replies)
{
    for (size_t i = 0; i < call->commands->len; i++)
        if (replies[i] ? replies[i]->type == REDIS_REPLY_ERROR
                       : !call->is_partial || !redis_has_shards())
            return call_fail(call, replies[i]);
    call->request->on_failure = NULL;
    if (redis_is_whole())
        dependency_answered(&redis.dependency, call->request, call->sent_us);
    return call->then(call->request, replies);
}

/* Counts one answer, and resumes the call's request if that was the last. */
static struct next call_count_down(struct redis_call *call)
{
    if (--call->unanswered > 0)
        return request_wait(call->request);
    size_t count = call->commands->len;
    g_autofree redisReply **replies = call->replies;
    struct next next = call_resume(call, (const redis_value *)replies);
    for (size_t i = 0; i < count; i++)
        freeReplyObject(replies[i]);
    return next;
}

static void command_settle(const struct redis_command *command, redisReply *reply)
{
    struct redis_call *call = command->call;
    call->replies[command - (struct redis_command *)call->commands->data] = reply;
    redis.unanswered--;
    call_count_down(call);
}

static void command_lose(const struct redis_command *command, const char *cause)
{
    struct redis_call *call = command->call;
    if (!call->lost_cause)
        call->lost_cause = arena_printf(&call->request->arena, "%s", cause);
    command_settle(command, NULL);
}

static void node_expect(struct redis_node *node, struct redis_command *command)
{
    command->sent_us = clock_steady_us();
    g_queue_push_tail(&node->sent, command);
}

static void node_append(struct redis_node *node, struct redis_command *marker, const char *text)
{
    g_string_append(node->link.unsent, text);
    node_expect(node, marker);
}

/* Queues the command on the link of the node that should run it. A later flush sends it. */
static void command_send(struct redis_command *command, bool with_source)
{
    const char *text = command->call->text->str;
    struct redis_node *node = command->asked ? command->asked
                              : command->goes_anywhere
                                  ? node_default()
                                  : node_for_key(text + command->key_start, command->key_length);
    if (!node || !node->link.up) {
        command_lose(command, "its shard is down");
        return;
    }
    if (command->asked)
        node_append(node, &asking, "*1\r\n$6\r\nASKING\r\n");
    command_write(command, with_source, node->link.unsent);
    node_expect(node, command);
}

static void nodes_flush(void)
{
    for (unsigned i = 0; i < nodes_all()->len; i++)
        redis_link_flush(&((struct redis_node *)nodes_all()->pdata[i])->link);
}

static void redis_on_end_of_turn(evutil_socket_t unused, short events, void *context)
{
    nodes_flush();
}

/* The small calls of one turn of the loop share a write. A large one is sent at once, so that Redis
 * can start on it. */
static void call_flush(const struct redis_call *call)
{
    if (call->text->len >= LARGE_CALL_BYTES)
        nodes_flush();
    else
        event_active(redis.end_of_turn, 0, 0);
}

static void redis_on_resend(evutil_socket_t unused, short events, void *context)
{
    for (struct redis_command *command; (command = g_queue_pop_head(&redis.delayed));)
        if (is_overdue(command->call->sent_us))
            command_lose(command, "its slot has been on the move for too long");
        else
            command_send(command, false);
    nodes_flush();
}

/* Even a redirect waits a moment, since two nodes may for a while point at each other. */
static void command_delay(struct redis_command *command, struct redis_node *asked)
{
    command->asked = asked;
    if (redis.delayed.length == 0)
        timer_start(redis.resend, RESEND_MS);
    g_queue_push_tail(&redis.delayed, command);
}

/* Whether the error says that the node is unfit rather than that the command is wrong. A partial
 * call can then go on without that node. */
static bool error_is_of_node(const char *error)
{
    static const char *const kinds[] = { "CLUSTERDOWN", "OOM", "LOADING", "BUSY", "MISCONF" };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(error, kinds[i]))
            return true;
    return false;
}

/* Deals with redirects, scripts that a node does not have yet, and unfit nodes. Returns false for
 * any other error, which the caller is to get. */
static bool command_on_error(struct redis_command *command, struct redis_node *node,
                             const char *error)
{
    struct redis_node *elsewhere = nodes_redirect(node, error);
    if (g_str_has_prefix(error, "NOSCRIPT")) {
        command_send(command, true);
        nodes_flush();
    } else if (elsewhere || g_str_has_prefix(error, "TRYAGAIN")) {
        command_delay(command, g_str_has_prefix(error, "ASK") ? elsewhere : NULL);
    } else if (g_str_has_prefix(error, "READONLY")) {
        /* A primary that has been demoted keeps the connection, though its address may by now lead
         * to the new one. */
        redis_link_drop(&node->link, error);
        command_lose(command, error);
    } else if (error_is_of_node(error)) {
        node_distrust(node);
        command->call->met_full_node |= g_str_has_prefix(error, "OOM");
        command_lose(command, error);
    } else {
        return false;
    }
    return true;
}

/* A server that is not in a cluster answers CLUSTER SLOTS with an error. That is a fault only if
 * the settings name several servers. */
static void map_on_reply(const struct redis_node *node, const redisReply *reply)
{
    redis.is_map_asked = false;
    redis.has_read_map = true;
    nodes_map(node, reply);
    if (redis_is_whole()) {
        dependency_restored(&redis.dependency);
        return;
    }
    /* Another node may know better: one that is importing a slot ignores all news of it. */
    node_distrust(node);
    if (reply->type == REDIS_REPLY_ERROR)
        dependency_lost(&redis.dependency, reply->str);
}

static void node_on_reply(struct redis_link *link, redisReply *reply)
{
    struct redis_node *node = (struct redis_node *)link;
    struct redis_command *command = g_queue_pop_head(&node->sent);
    if (command && command->call &&
        !(reply->type == REDIS_REPLY_ERROR && command_on_error(command, node, reply->str))) {
        command_settle(command, reply);
        return;
    }
    if (command == &map_query)
        map_on_reply(node, reply);
    if (command == &role_query && redis_hello_is_of_replica(reply))
        redis_link_drop(link, "it has become a replica");
    freeReplyObject(reply);
    if (!command)
        redis_link_drop(link, "a reply to no command");
}

static void map_ask(void)
{
    struct redis_node *node = node_default();
    if (redis.is_map_asked || !node->link.up)
        return;
    redis.is_map_asked = true;
    node_append(node, &map_query, "*2\r\n$7\r\nCLUSTER\r\n$5\r\nSLOTS\r\n");
    redis_link_flush(&node->link);
}

/* Checks that a single server has not become a replica. A daemon that only reads and publishes
 * would never learn that from a READONLY error. */
static void role_ask(void)
{
    struct redis_node *node = node_default();
    if (!node->link.up || g_queue_find(&node->sent, &role_query))
        return;
    node_append(node, &role_query, "*1\r\n$5\r\nHELLO\r\n");
    redis_link_flush(&node->link);
}

static void node_on_up(struct redis_link *link)
{
    if (redis_is_whole())
        dependency_restored(&redis.dependency);
    map_ask();
}

static void node_on_down(struct redis_link *link, const char *cause)
{
    struct redis_node *node = (struct redis_node *)link;
    if (!redis_is_whole())
        dependency_lost(&redis.dependency, cause);
    for (struct redis_command *command; (command = g_queue_pop_head(&node->sent));) {
        if (command == &map_query)
            redis.is_map_asked = false;
        if (!command->call)
            continue;
        command->call->may_have_run = true;
        command_lose(command, cause);
    }
}

/* The start is over once the servers are known, and each has been tried. */
static void start_check(void)
{
    for (unsigned i = 0; i < nodes_all()->len; i++) {
        const struct redis_link *link = &((struct redis_node *)nodes_all()->pdata[i])->link;
        if (link->is_wanted && !link->was_tried)
            return;
    }
    module_start_ended();
}

static void redis_on_tick(evutil_socket_t unused, short events, void *context)
{
    static int64_t since_map_ms;
    for (unsigned i = 0; i < nodes_all()->len; i++) {
        struct redis_node *node = nodes_all()->pdata[i];
        const GList *oldest = node->sent.head;
        oldest = oldest && oldest->data == &asking ? oldest->next : oldest;
        if (oldest && is_overdue(((const struct redis_command *)oldest->data)->sent_us))
            redis_link_drop(&node->link, "no answer in time");
    }
    if (redis.has_read_map)
        start_check();
    since_map_ms += TICK_MS;
    if (nodes_are_cluster() && (since_map_ms >= MAP_MS || !redis_is_whole())) {
        since_map_ms = 0;
        map_ask();
    } else if (since_map_ms >= MAP_MS) {
        since_map_ms = 0;
        role_ask();
    }
}

void redis_start(void)
{
    redis_scripts_load();
    dependency_init(&redis.dependency, "redis");
    redis.resend = evtimer_new(loop_base(), redis_on_resend, NULL);
    redis.end_of_turn = event_new(loop_base(), -1, 0, redis_on_end_of_turn, NULL);
    nodes_start(
        &(struct redis_link){ node_on_up, node_on_reply, node_on_down, .needs_module = true });
    timer_repeat(TICK_MS, redis_on_tick, NULL);
}

bool redis_is_whole(void)
{
    return nodes_slots_served() == SLOT_COUNT;
}

bool redis_has_shards(void)
{
    return nodes_are_cluster() && nodes_slots_served() > 0;
}

uint64_t redis_connection_of(const char *key)
{
    const struct redis_node *node = node_for_key(key, strlen(key));
    return node && node->link.up ? node->link.connection : 0;
}

/* Tries the tags {0}, {1} and so on, until every node that owns slots has one. Even a node with one
 * slot is found within a few times as many tries as there are slots. */
GPtrArray *redis_shard_tags(void)
{
    GPtrArray *tags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (size_t number = 0, covered = 0; covered < nodes_slots_owned(); number++) {
        g_autofree char *tag = g_strdup_printf("{%zu}", number);
        struct redis_node *node = node_for_key(tag, strlen(tag));
        if (!node || !g_hash_table_add(found, node))
            continue;
        covered += node->slots;
        g_ptr_array_add(tags, nodes_are_cluster() ? g_steal_pointer(&tag) : g_strdup(""));
    }
    return tags;
}

const char *redis_module_fault(void)
{
    for (unsigned i = 0; i < nodes_all()->len; i++) {
        const struct redis_link *link = &((struct redis_node *)nodes_all()->pdata[i])->link;
        if (link->is_wanted && link->module_fault)
            return link->module_fault;
    }
    return NULL;
}

bool redis_is_up(void)
{
    return redis_has_shards() || (redis_is_whole() && !redis.dependency.in_outage);
}

/* One shard's failures must not shut out the others, so a cluster has no breaker. */
struct next await_redis(struct redis_call *call, redis_step then)
{
    size_t count = call->commands->len;
    if (count == 0) {
        call->request->on_failure = NULL;
        return then(call->request, NULL);
    }
    if (!redis_has_shards() && (!redis_is_whole() || !dependency_admits(&redis.dependency)))
        return dependency_refused(&redis.dependency, call->request, PROBLEM_unavailable);
    if (redis.unanswered >= UNANSWERED_MAX && !call->request->urgent)
        return dependency_refused(&redis.dependency, call->request, PROBLEM_overloaded);

    call->replies = g_new0(redisReply *, count);
    call->then = then;
    call->sent_us = clock_steady_us();
    redis.unanswered += count;
    /* The extra count keeps the call from ending, if its commands fail at once, before all have
     * been sent. */
    call->unanswered = count + 1;
    for (size_t i = 0; i < count; i++)
        command_send(&g_array_index(call->commands, struct redis_command, i), false);
    call_flush(call);
    return call_count_down(call);
}

struct next redis_done(struct request *request, const redis_value *values)
{
    return reply_empty(request);
}
