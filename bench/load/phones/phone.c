/* Behaves as a driver's app should. On the link it follows some of its reports with `sync`, keeps
 * each fix until a sync has been answered, and sends what it has kept as a backlog after a refusal
 * or a broken link. By POST it sends only its newest fix, which is all that the baselines take. */
#include "phones/phone.h"

#include <errno.h>

#include "api/json.h"
#include "base/clock.h"
#include "base/formats/digits.h"
#include "client/requests.h"
#include "crowd.h"
#include "phones/settings.h"
#include "phones/tally.h"

enum {
    FIRST_SOURCE = 0x7f010000, /* 127.1.0.0; each phone has an address, so ports never run out */
    ATTEMPT_US = 10 * G_USEC_PER_SEC,
    FIRST_PAUSE_US = G_USEC_PER_SEC,
    LONGEST_PAUSE_US = 15 * G_USEC_PER_SEC,
    BACKLOG_MAX = 100,
};

static struct {
    const struct server *server;
    int64_t wall_ahead_ms; /* of the steady clock */
    GString *body, *out;
} shared;

void phones_open(const struct server *server)
{
    shared.server = server;
    shared.wall_ahead_ms = clock_wall_ms() - clock_steady_us() / 1000;
    shared.body = g_string_new("");
    shared.out = g_string_new("");
}

bool phone_is_on_trip(const struct phone *phone)
{
    return phone->driver % settings.trip_every == 0;
}

void phone_add_place(const struct phone *phone, json_t *places)
{
    g_autofree char *id = g_strdup_printf(CROWD_ID_PREFIX "%" G_GINT64_FORMAT, phone->driver);
    if (phone->unsent_lap > 0)
        json_object_set_new(places, id,
                            json_point(crowd_position(phone->driver, phone->unsent_lap - 1)));
}

/* ---- Sending ---- */

static void fix_append(GString *body, int64_t driver, int64_t lap, int64_t taken_us)
{
    double wobble = (double)((driver + lap) % 16) / 16;
    fix_begin(body, crowd_position(driver, lap), taken_us / 1000 + shared.wall_ahead_ms);
    text_append_decimal(g_string_append(body, ",\"accuracy_m\":"), 4 + 8 * wobble, 1);
    text_append_decimal(g_string_append(body, ",\"speed_mps\":"), 9 + 2 * wobble, 2);
    text_append_decimal(g_string_append(body, ",\"heading_deg\":"), crowd_heading_deg(driver, lap),
                        1);
    g_string_append_c(body, '}');
}

static const GString *body_format(int64_t driver, int64_t first_lap, int64_t last_lap,
                                  int64_t last_us, int64_t period_us)
{
    GString *body = g_string_assign(shared.body, first_lap < last_lap ? "[" : "");
    for (int64_t lap = first_lap; lap < last_lap; lap++) {
        fix_append(body, driver, lap, last_us - (last_lap - lap) * period_us);
        g_string_append_c(body, ',');
    }
    fix_append(body, driver, last_lap, last_us);
    return first_lap < last_lap ? g_string_append_c(body, ']') : body;
}

static void post_send(struct phone *phone, int64_t lap, int64_t due_us)
{
    report_append_body(g_string_truncate(shared.out, 0), phone->headers,
                       body_format(phone->driver, lap, lap, due_us, 0));
    phone->asked_us = due_us;
    tally.trip_fixes += phone_is_on_trip(phone);
    connection_send(&phone->connection, shared.out);
}

static void link_send(struct phone *phone, int64_t lap, int64_t due_us, int64_t period_us)
{
    int64_t first_lap = MAX(phone->unsent_lap, lap + 1 - BACKLOG_MAX);
    const GString *body = body_format(phone->driver, first_lap, lap, due_us, period_us);
    websocket_write(&phone->link, body->str, body->len, g_string_truncate(shared.out, 0));
    if (!phone->asked_us && (phone->driver + lap) % settings.sync_every == 0) {
        websocket_write(&phone->link, "sync", strlen("sync"), shared.out);
        phone->asked_lap = lap;
        phone->asked_us = due_us;
        tally.syncs++;
    }
    transport_send(&phone->connection.transport, shared.out);
}

void phone_report(struct phone *phone, int64_t lap, int64_t due_us, int64_t period_us)
{
    tally.trip_fixes += !settings.post && phone_is_on_trip(phone);
    if (phone->state != PHONE_CONNECTED || phone->connection.awaiting) {
        tally.put_off++;
        return;
    }
    latencies_add(&tally.lateness, clock_steady_us() - due_us);
    if (settings.post)
        post_send(phone, lap, due_us);
    else
        link_send(phone, lap, due_us, period_us);
    phone->unsent_lap = lap + 1;
    tally.reports++;
}

/* ---- Receiving ---- */

static void phone_note_answer(struct phone *phone)
{
    latencies_add(&tally.delay, clock_steady_us() - phone->asked_us);
    phone->asked_us = 0;
}

static bool text_has(const char *text, size_t length, const char *part)
{
    return memmem(text, length, part, strlen(part));
}

static void offers_note(const char *text, size_t length)
{
    json_auto_t *work = json_loadb(text, length, 0, NULL);
    size_t index = 0;
    const json_t *offer = NULL;
    json_array_foreach (json_object_get(work, "offers"), index, offer)
        tally_add_offer(json_get_text(offer, "trip_id"));
}

/* Searching the text is enough to tell the kinds of message apart, and far cheaper than parsing. */
static void link_on_message(const char *text, size_t length, void *context)
{
    struct phone *phone = context;
    if (text_has(text, length, "\"offers\":[{"))
        offers_note(text, length);
    if (!text_has(text, length, "\"message\":")) {
        tally.pushes++;
    } else if (!text_has(text, length, "\"dropped\":[]")) {
        tally.refusals++;
        phone->unsent_lap = phone->unproved_lap;
        phone->asked_us = 0;
    } else if (phone->asked_us) {
        phone->unproved_lap = phone->asked_lap + 1;
        phone_note_answer(phone);
    }
}

static void link_on_bytes(struct connection *connection, const char *bytes, size_t length)
{
    struct phone *phone = (struct phone *)connection;
    websocket_read(&phone->link, bytes, length, g_string_truncate(shared.out, 0), link_on_message,
                   phone);
    if (shared.out->len > 0)
        transport_send(&connection->transport, shared.out);
    connection->closing = phone->link.has_ended;
}

static void phone_on_body(struct connection *connection, const char *bytes, size_t length)
{
    tally.refusals += text_has(bytes, length, "\"dropped\":[{");
}

/* ---- Connecting ---- */

static void phone_on_connected(struct phone *phone)
{
    bool is_resumed = SSL_session_reused(phone->connection.transport.tls);
    tally.resumed_handshakes += is_resumed;
    tally.full_handshakes += !is_resumed;
    tally.connected++;
    phone->state = PHONE_CONNECTED;
    phone->failures = 0;
    phone->asked_us = 0;
}

static void phone_on_reply(struct connection *connection, int status)
{
    struct phone *phone = (struct phone *)connection;
    if (status != (settings.post ? 200 : 101)) {
        tally.refusals += status != 0;
        connection->closing |= phone->state == PHONE_CONNECTING;
    } else if (phone->state == PHONE_CONNECTING) {
        phone_on_connected(phone);
    } else {
        phone_note_answer(phone);
    }
}

/* The pause is a random part of a time that doubles with each failure. */
static void phone_back_off(struct phone *phone)
{
    int64_t longest_us = MIN((int64_t)FIRST_PAUSE_US << MIN(phone->failures, 8), LONGEST_PAUSE_US);
    phone->deadline_us = clock_steady_us() + g_random_int_range(0, (int)longest_us);
    phone->state = PHONE_BACKING_OFF;
}

/* The server handles all that was sent before an orderly close, so only a broken link leaves fixes
 * to be sent again. */
static void phone_on_closed(struct connection *connection)
{
    struct phone *phone = (struct phone *)connection;
    if (phone->state != PHONE_CONNECTED) {
        tally.failed_attempts++;
        phone->failures++;
    } else if (phone->link.has_ended) {
        tally.closed++;
    } else {
        tally.broken++;
        phone->unsent_lap = phone->unproved_lap;
    }
    tally.connected -= phone->state == PHONE_CONNECTED;
    websocket_clear(&phone->link);
    phone_back_off(phone);
}

static void link_ask(struct phone *phone)
{
    const uint32_t nonce[] = { g_random_int(), g_random_int(), g_random_int(), g_random_int() };
    g_autofree char *key = g_base64_encode((const guchar *)nonce, sizeof nonce);
    g_string_printf(shared.out,
                    "GET /v1/drivers/me/link%sConnection: Upgrade\r\nUpgrade: websocket\r\n"
                    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                    phone->headers, key);
    phone->link = (struct websocket){ .is_client = true };
    connection_send(&phone->connection, shared.out);
}

/* A phone that posts opens its connection with a report, which is left out of `reports`. */
void phone_connect(struct phone *phone)
{
    int64_t now_us = clock_steady_us();
    phone->state = PHONE_CONNECTING;
    phone->deadline_us = now_us + ATTEMPT_US;
    if (!connection_try(&phone->connection, shared.server)) {
        if (errno != ECONNREFUSED)
            server_fail(shared.server, "connect to", g_strerror(errno));
        phone_on_closed(&phone->connection);
    } else if (settings.post) {
        post_send(phone, phone->unsent_lap, now_us);
    } else {
        link_ask(phone);
    }
}

bool phone_check(struct phone *phone, int64_t now_us)
{
    if (phone->state == PHONE_CONNECTING && now_us >= phone->deadline_us)
        connection_close(&phone->connection);
    if (phone->state != PHONE_BACKING_OFF || now_us < phone->deadline_us)
        return false;
    phone_connect(phone);
    return true;
}

void phone_init(struct phone *phone, int64_t driver)
{
    *phone = (struct phone){
        { phone_on_body, phone_on_reply, link_on_bytes, phone_on_closed,
          .transport.source = htonl(FIRST_SOURCE + driver) },
        .driver = driver,
        .headers = driver_headers_format(driver),
    };
}
