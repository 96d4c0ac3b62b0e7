/* A copy that is not running is passed over, since it will load the maps before it serves. */
#include "map/serving.h"

#include "api/json.h"
#include "base/clock.h"
#include "client/api_client.h"
#include "command/command.h"
#include "io/outbound/peer.h"
#include "map/progress.h"

enum { LOAD_WAIT_MS = 10 * 60 * 1000, POLL_US = 10 * 1000 };

static const char *map_urls, *dispatch_urls;

const struct setting serving_settings[] = {
    PEER_SETTING(map, map_urls),
    PEER_SETTING(dispatch, dispatch_urls),
    { 0 },
};

struct fetch_result serving_post(const char *path, const json_t *body)
{
    g_auto(GStrv) urls = settings_split_addresses("map-url", map_urls);
    struct fetch_result reply = { 0 };
    for (char **url = urls; *url && !reply.sent; url++)
        reply = api_client_call_daemon(*url, "POST", path, body);
    return reply;
}

enum copy_state { COPY_SERVES, COPY_IS_DOWN, COPY_FAILS };

static enum copy_state copy_await(const char *url, const char *city, const char *member,
                                  int64_t revision)
{
    for (int64_t until_ms = clock_steady_ms() + LOAD_WAIT_MS; clock_steady_ms() < until_ms;
         g_usleep(POLL_US)) {
        struct fetch_result reply = api_client_call_daemon(url, "GET", "/internal/maps", NULL);
        json_auto_t *maps = reply.body;
        if (json_get_integer(json_object_get(maps, city), member) >= revision)
            return COPY_SERVES;
        if (reply.status == 0)
            return COPY_IS_DOWN;
        if (reply.status != 200 && reply.status != 503)
            break;
    }
    return COPY_FAILS;
}

static bool daemon_await(const char *setting, const char *list, const char *city,
                         const char *member, int64_t revision)
{
    g_auto(GStrv) urls = settings_split_addresses(setting, list);
    bool is_served = false;
    for (char **url = urls; *url; url++) {
        enum copy_state state = copy_await(*url, city, member, revision);
        is_served |= state == COPY_SERVES;
        progress_end();
        if (state == COPY_FAILS)
            return !command_fail("it is stored, but %s has not taken it up; see its log", *url);
    }
    return is_served || !command_fail("it is stored, but nothing answers at %s; it will be served "
                                      "once that daemon runs",
                                      list);
}

int serving_await(const char *city, const char *member, int64_t revision)
{
    return daemon_await("map-url", map_urls, city, member, revision) &&
                   daemon_await("dispatch-url", dispatch_urls, city, member, revision)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
