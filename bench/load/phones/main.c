/* load-phones: drivers' phones, each with a TLS connection and a token of its own. They connect at
 * once and stay until the input ends. Each line of input is a command, and gets a line of JSON:
 *
 *   rate N     report N times a second in all, or stop if N is 0
 *   tally      what they have done and seen
 *   places N   where up to N of them last said that they were
 */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "api/token.h"
#include "base/clock.h"
#include "base/settings.h"
#include "client/requests.h"
#include "crowd.h"
#include "phones/fleet.h"
#include "phones/phone.h"
#include "phones/settings.h"
#include "phones/tally.h"

enum { CHECK_EVERY_US = 10000 };

struct phones_settings settings;

static const struct setting phones_settings[] = {
    SETTING("url", settings.url, "Where to connect: https://127.0.0.1:PORT.", .min = 1),
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("phones", settings.phones, "How many there are. Each takes an open file.",
            .flag_only = true, .min = 1, .max = 1e6),
    SETTING("first", settings.first, "The first one's number in the crowd.", .fallback = "0",
            .flag_only = true, .max = 1e7),
    SETTING("post", settings.post, "Report by POST, and not on the link.", .optional = true,
            .flag_only = true),
    SETTING("sync-every", settings.sync_every, "A phone's reports on the link for each sync.",
            .fallback = "15", .flag_only = true, .min = 1, .max = 1e6),
    SETTING("trip-every", settings.trip_every,
            "Count apart the fixes of each driver whose number is a multiple of this.",
            .fallback = "3", .flag_only = true, .min = 1, .max = 1e6),
    SETTING("tick-us", settings.tick_us,
            "The least time between wake-ups. With 0, each report has its own.", .fallback = "0",
            .flag_only = true, .max = 1000),
    { 0 },
};

static json_t *command_run(const char *name, double number)
{
    if (strcmp(name, "tally") == 0)
        return tally_take();
    if (strcmp(name, "places") == 0)
        return fleet_places((int64_t)number);
    if (strcmp(name, "rate") != 0) {
        fprintf(stderr, "load-phones: \"%s\" is not rate, tally or places\n", name);
        exit(EXIT_FAILURE);
    }
    fleet_set_rate(number);
    return json_object();
}

/* Returns false once the input has ended. */
static bool commands_serve(void)
{
    char line[64];
    if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) <= 0)
        return true;
    if (!fgets(line, sizeof line, stdin))
        return false;
    char *rest = line + strcspn(line, " \n");
    double number = g_ascii_strtod(rest, NULL);
    *rest = '\0';
    json_auto_t *answer = command_run(line, number);
    json_dumpf(answer, stdout, JSON_REAL_PRECISION(13));
    return puts("") >= 0 && fflush(stdout) == 0;
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "load-phones", "Plays drivers' phones, under the commands rate N, tally and places N.",
        .tables = { phones_settings, crowd_settings }
    };
    settings_load(&program, argc, argv);
    static struct server server;
    server = server_find("url", settings.url);
    if (!server.secure || !g_str_has_prefix(server.host, "127."))
        settings_refuse("url", "must look like https://127.0.0.1:PORT");

    setvbuf(stdin, NULL, _IONBF, 0); /* so that poll() knows of every line that is unread */
    requests_open(server.host, settings.secret);
    connections_open();
    phones_open(&server);
    fleet_open();
    while (commands_serve()) {
        fleet_check();
        for (int64_t end_us = clock_steady_us() + CHECK_EVERY_US; clock_steady_us() < end_us;)
            fleet_turn();
    }
    return EXIT_SUCCESS;
}
