/* Calls to the /internal/ routes of another daemon, which may run as several copies. */
#pragma once

#include "base/daemon_table.h"
#include "base/settings.h"
#include "io/request.h"

/* `answer` is gone when the step returns, unless the step keeps a reference. */
typedef struct next (*answer_step)(struct request *request, int status, json_t *answer);

/* The row of a table of settings that says where a daemon's copies are. */
#define PEER_SETTING(daemon, variable)                                                       \
    SETTING(#daemon "-url", variable, "The copies of " #daemon "-svc, separated by commas.", \
            .fallback = "http://127.0.0.1:" DAEMON_PORT_##daemon)

/* `urls` is the value of the setting `setting`: addresses, separated by commas. */
struct peer *peer_new(const char *name, const char *setting, const char *urls, int64_t timeout_ms);

/* Posts `body`, and takes its reference. `then` gets successes only: a 409 or a 422 goes to the
 * client as it is, and anything else fails the request. */
struct next await_peer(struct request *request, struct peer *peer, const char *path, json_t *body,
                       answer_step then);

/* The step that hands an answer to the client as it is. */
struct next reply_answer(struct request *request, int status, json_t *answer);

/* Posts `body` to every copy at once, and takes its reference. `then` gets an array of the
 * successes, with a null for each copy that is there but gave none. This call does not fail. */
struct next await_each_copy(struct request *request, struct peer *peer, const char *path,
                            json_t *body, answer_step then);

unsigned peer_copies(const struct peer *peer);
