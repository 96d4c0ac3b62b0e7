/* Numbers the link's messages, pairs each `sync` with its answer, and replaces a link that has
 * ended or gone dead. */
#include "fleet/phone.h"

#include "api/json.h"
#include "base/clock.h"
#include "fleet/channel.h"
#include "io/process/loop.h"

/* A link is dead if it takes ANSWER_WAIT_MS to open or to answer. One that has been quiet for
 * QUIET_MS is tested. */
enum {
    ANSWER_WAIT_MS = 10 * 1000,
    QUIET_MS = 30 * 1000,
    PAUSE_FIRST_MS = 500,
    PAUSE_MAX_MS = 5000
};

struct sync {
    int64_t number, sent_at_us;
    client_callback *done; /* or NULL */
    void *context;
};

struct phone {
    struct person *driver;
    phone_listener *on_work;
    void *context;

    struct channel *channel; /* NULL during a pause */
    struct event *timer;     /* ends a pause, or the wait for an answer */
    int64_t pause_ms, opened_at_us;

    bool is_linked; /* the channel has brought its first message */
    int64_t sent, heard_at_ms;
    GQueue syncs;    /* those that await their answers, oldest first */
    json_t *refusal; /* of a fix since the last answer to a sync */
};

static const struct fetch_result silence = { .fault = "The link did not answer" };

static void phone_settle_sync(struct phone *phone, const struct fetch_result *reply)
{
    g_autofree struct sync *sync = g_queue_pop_head(&phone->syncs);
    client_observe(CALL_sync, reply, clock_steady_us() - sync->sent_at_us);
    if (sync->done && client_is_open())
        sync->done(reply, sync->context);
}

/* The pauses are random, so that phones that lost their links together do not return together. */
static void phone_on_end(const struct fetch_result *why, void *context)
{
    struct phone *phone = context;
    if (!phone->is_linked)
        client_observe(CALL_link, why, clock_steady_us() - phone->opened_at_us);
    phone->is_linked = false;
    g_clear_pointer(&phone->channel, channel_free);
    g_clear_pointer(&phone->refusal, json_decref);
    timer_start(phone->timer, (int64_t)((double)phone->pause_ms * g_random_double()));
    phone->pause_ms = MIN(2 * phone->pause_ms, PAUSE_MAX_MS);
    while (phone->syncs.length > 0)
        phone_settle_sync(phone, why);
}

static struct fetch_result message_as_reply(json_t *message)
{
    return (struct fetch_result){ (int)json_get_integer(message, "status") ?: 200, message };
}

static void phone_on_linked(struct phone *phone, json_t *message)
{
    struct fetch_result reply = message_as_reply(message);
    client_observe(CALL_link, &reply, clock_steady_us() - phone->opened_at_us);
    phone->is_linked = true;
    phone->sent = 0;
    phone->pause_ms = PAUSE_FIRST_MS;
    event_del(phone->timer);
}

static void phone_on_sync_answered(struct phone *phone, json_t *message)
{
    json_auto_t *refusal = g_steal_pointer(&phone->refusal);
    struct fetch_result reply = message_as_reply(refusal ?: message);
    if (phone->syncs.length > 1)
        timer_start(phone->timer, ANSWER_WAIT_MS);
    else
        event_del(phone->timer);
    phone_settle_sync(phone, &reply);
}

static void phone_on_message(json_t *message, void *context)
{
    struct phone *phone = context;
    if (!phone->is_linked)
        phone_on_linked(phone, message);
    phone->heard_at_ms = clock_steady_ms();
    bool is_work = json_object_get(message, "offers");
    const struct sync *sync = g_queue_peek_head(&phone->syncs);
    if (sync && sync->number == json_get_integer(message, "message"))
        phone_on_sync_answered(phone, message);
    else if (!is_work && !phone->refusal)
        phone->refusal = json_incref(message);
    if (is_work && client_is_open())
        phone->on_work(message, phone->context);
}

static void phone_on_timer(evutil_socket_t unused, short events, void *context)
{
    struct phone *phone = context;
    if (phone->channel) {
        phone_on_end(&silence, phone);
    } else if (client_is_open()) {
        struct channel_listener listener = { phone_on_message, phone_on_end, phone };
        phone->opened_at_us = clock_steady_us();
        phone->channel = channel_open(person_token(phone->driver), listener);
        timer_start(phone->timer, ANSWER_WAIT_MS);
    }
}

struct phone *phone_start(struct person *driver, phone_listener *on_work, void *context)
{
    struct phone *phone = g_new(struct phone, 1);
    *phone = (struct phone){ driver, on_work, context, .pause_ms = PAUSE_FIRST_MS };
    phone->timer = evtimer_new(loop_base(), phone_on_timer, phone);
    timer_start(phone->timer, 0);
    return phone;
}

static bool phone_send(struct phone *phone, const char *text)
{
    if (!phone->is_linked || !client_is_open())
        return false;
    channel_send(phone->channel, text);
    phone->sent++;
    return true;
}

void phone_sync(struct phone *phone, client_callback *done, void *context)
{
    if (!phone_send(phone, "sync")) {
        if (done && client_is_open())
            done(&silence, context);
        return;
    }
    if (phone->syncs.length == 0)
        timer_start(phone->timer, ANSWER_WAIT_MS);
    struct sync sync = { phone->sent, clock_steady_us(), done, context };
    g_queue_push_tail(&phone->syncs, g_memdup2(&sync, sizeof sync));
}

void phone_report(struct phone *phone, json_t *fix)
{
    g_autofree char *text = json_text(fix);
    json_decref(fix);
    phone_send(phone, text);
    if (phone->syncs.length == 0 && clock_steady_ms() - phone->heard_at_ms > QUIET_MS)
        phone_sync(phone, NULL, NULL);
}

struct trial {
    struct channel *channel;
    bool is_over;
    char *fault;
};

static void trial_on_message(json_t *message, void *trial)
{
    ((struct trial *)trial)->is_over = true;
}

static void trial_on_end(const struct fetch_result *why, void *context)
{
    struct trial *trial = context;
    trial->fault = why->fault ? g_strdup(why->fault)
                              : g_strdup_printf("It answered %d %s", why->status, reply_code(why));
    trial->is_over = true;
    g_clear_pointer(&trial->channel, channel_free);
}

static void trial_on_timeout(evutil_socket_t unused, short events, void *context)
{
    if (!((struct trial *)context)->is_over)
        trial_on_end(&silence, context);
}

char *phone_try_link(struct person *driver)
{
    struct trial trial = { 0 };
    struct event *timer = evtimer_new(loop_base(), trial_on_timeout, &trial);
    timer_start(timer, ANSWER_WAIT_MS);
    trial.channel = channel_open(
        person_token(driver), (struct channel_listener){ trial_on_message, trial_on_end, &trial });
    while (!trial.is_over)
        event_base_loop(loop_base(), EVLOOP_ONCE);
    event_free(timer);
    g_clear_pointer(&trial.channel, channel_free);
    return trial.fault;
}
