/* Lets phones in within the limits, and sends them away when the daemon stops. */
#include "io/phones/driver_port.h"

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "api/json.h"
#include "api/metrics.h"
#include "base/clock.h"
#include "io/http/connection.h"
#include "io/http/server.h"
#include "io/http/strangers.h"
#include "io/phones/certificate.h"
#include "io/phones/link.h"
#include "io/process/loop.h"
#include "io/redis/redis.h"
#include "io/sockets/listener.h"

enum {
    /* Fewer are accepted in a turn than can shake hands in one. So when every phone comes at once,
     * they wait in the kernel's backlog, where they cost nothing and no deadline runs. */
    ACCEPTS_PER_TURN = 4,
    PLAIN_PORT_DESCRIPTORS = 1000, /* that phones cannot take from the other daemons' calls */
    CHECK_MS = 100,
    SHED_PER_S_MIN = 1000,
    SHED_MS = 20,
    STOP_AFTER_SHED_S = 20, /* as TimeoutStopSec in deploy/systemd/daemon.service.in */
};

static struct {
    const char *address, *certificate, *key;
    int64_t port, connections, gather_ms, link_gather_ms, silence_s, drain_s;
} settings;

const struct setting driver_port_settings[] = {
    SETTING("driver-port", settings.port,
            "The port on which phones connect with TLS, shared by the copies. 0 means none.",
            .fallback = "0", .max = 65535),
    SETTING("driver-listen", settings.address, "The driver port's IP address. :: means all.",
            .fallback = "127.0.0.1"),
    SETTING("driver-certificate", settings.certificate,
            "The driver port's certificate chain, in PEM. It is reloaded when it changes.",
            .optional = true),
    SETTING("driver-key", settings.key, "That certificate's private key, in PEM.",
            .optional = true),
    SETTING("driver-connections", settings.connections,
            "Connections at once on the driver port; fewer if the limit on open files is lower.",
            .fallback = "250000", .min = 1, .max = 1e7),
    SETTING("gather-ms", settings.gather_ms,
            "How long a POST to the driver port may wait, to be served together with others.",
            .fallback = "5", .max = 100),
    SETTING("link-gather-ms", settings.link_gather_ms,
            "The same for a message on a link, whose sender seldom waits for an answer.",
            .fallback = "20", .max = 100),
    SETTING("link-silence-s", settings.silence_s,
            "Seconds of silence after which a link is dropped. It is pinged halfway through.",
            .fallback = "40", .min = 1, .max = 3600),
    SETTING("link-drain-s", settings.drain_s,
            "The most seconds that a stopping copy takes to send its phones to the others.",
            .fallback = "30", .min = 1, .max = 3600),
    { 0 },
};

static struct {
    struct listener listener;
    struct series *open;
    int64_t shed_per_s, shed_at_ms;
    void (*on_drained)(void);
} port;

static bool port_has_room(void)
{
    return !strangers_are_too_many() || strangers_drop_oldest();
}

static bool port_is_full(void)
{
    return (int64_t)client_sockets_count_public() >= settings.connections;
}

/* Only a phone's leaving can make room then. */
static bool port_is_full_of_drivers(void)
{
    return port_is_full() && strangers_count() == 0;
}

/* A refusal cannot be explained without the handshake that there is no room for. The kernel deals
 * out phones evenly, so a full copy that went on listening would keep its share from the others. */
static void port_on_client(int socket)
{
    if (!port_is_full() || strangers_drop_oldest()) {
        connection_open(socket, true);
        return;
    }
    if (port_is_full_of_drivers())
        listener_withdraw(&port.listener);
    close(socket);
    server_count_refusal();
}

static void port_on_check(evutil_socket_t unused, short events, void *context)
{
    series_set(port.open, (double)client_sockets_count_public());
    if (!port_is_full_of_drivers())
        listener_resume(&port.listener);
}

static void port_metrics_start(void)
{
    static struct metric open = { "flagfall_driver_connections", METRIC_GAUGE,
                                  "Open connections on the driver port." };
    static struct metric limit = { "flagfall_driver_connections_limit", METRIC_GAUGE,
                                   "How many connections the driver port may have." };
    port.open = metric_series(&open);
    series_set(metric_series(&limit), (double)settings.connections);
}

void driver_port_prepare(void)
{
    links_start(settings.silence_s * 1000);
    if (!settings.port)
        return;
    if (!settings.certificate || !settings.key)
        settings_refuse(settings.certificate ? "driver-key" : "driver-certificate",
                        "is required with --driver-port");
    const char *fault = certificate_start(settings.certificate, settings.key);
    if (fault)
        settings_refuse("driver-certificate", g_strconcat("cannot be used: ", fault, NULL));

    int64_t descriptors = server_descriptors();
    settings.connections =
        MIN(settings.connections, descriptors - MIN(descriptors / 2, PLAIN_PORT_DESCRIPTORS));
    port.listener = (struct listener){ settings.address, settings.port, true,
                                       ACCEPTS_PER_TURN, port_has_room, port_on_client };
    listener_prepare(&port.listener, "driver-listen");
    client_sockets_start_public(settings.gather_ms, settings.link_gather_ms);
    port_metrics_start();
}

void driver_port_listen(void)
{
    if (!settings.port)
        return;
    listener_open(&port.listener, settings.connections);
    timer_repeat(CHECK_MS, port_on_check, NULL);
}

json_t *driver_port_json(void)
{
    if (!settings.port)
        return NULL;
    return json_pack("{s:I, s:I, s:I, s:I, s:o}", "port", (json_int_t)settings.port, "links",
                     (json_int_t)links_count(), "connections",
                     (json_int_t)client_sockets_count_public(), "connections_limit",
                     (json_int_t)settings.connections, "certificate_ends_at",
                     json_timestamp(certificate_ends_at_ms()));
}

static void port_on_shed(evutil_socket_t unused, short events, void *context)
{
    int64_t now_ms = clock_steady_ms();
    size_t due = MAX(SHED_MS, now_ms - port.shed_at_ms) * port.shed_per_s / 1000;
    port.shed_at_ms = now_ms;
    /* After an upgrade of the Redis module this copy can store nothing, so no phone should wait. */
    if (redis_module_fault())
        due = SIZE_MAX;
    if (client_sockets_shed(due) == due)
        timer_once(SHED_MS, port_on_shed, NULL);
    else
        port.on_drained();
}

void driver_port_drain(void (*then)(void))
{
    /* The unit's own timeout cannot know --link-drain-s. */
    sd_notifyf(0, "EXTEND_TIMEOUT_USEC=%" G_GINT64_FORMAT,
               (settings.drain_s + STOP_AFTER_SHED_S) * G_USEC_PER_SEC);
    listener_close(&port.listener);
    links_refuse_new();
    port.on_drained = then;
    port.shed_at_ms = clock_steady_ms();
    port.shed_per_s = MAX(SHED_PER_S_MIN, (int64_t)client_sockets_count() / settings.drain_s + 1);
    port_on_shed(-1, 0, NULL);
}
