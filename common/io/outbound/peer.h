/* Calls to the /internal/ routes of another daemon, which may run as several copies. */
#pragma once

#include "base/daemon_table.h"
#include "base/settings.h"
#include "io/request.h"

/* `answer` is freed when the step returns, unless the step takes a reference to it. */
typedef struct next (*answer_step)(struct request *request, int status, json_t *answer);

/* The row of a table of settings that says where a daemon's copies are. */
#define PEER_SETTING(daemon, variable)                                                       \
    SETTING(#daemon "-url", variable, "The copies of " #daemon "-svc, separated by commas.", \
            .fallback = "http://127.0.0.1:" DAEMON_PORT_##daemon)

/* `urls` is the value of the setting `setting`: addresses, separated by commas. */
struct peer *peer_new(const char *name, const char *setting, const char *urls, int64_t timeout_ms);

/* Posts `body` to one copy, and takes over the reference. `then` runs only on success. A 409, or a
 * 422 other than `invalid_input`, goes to the client as it is. Anything else fails the request. */
struct next await_peer(struct request *request, struct peer *peer, const char *path, json_t *body,
                       answer_step then);

/* The same, for a call that may take longer than the peer's timeout. */
struct next await_peer_for(struct request *request, struct peer *peer, const char *path,
                           json_t *body, int64_t timeout_ms, answer_step then);

/* The step that hands an answer to the client as it is. */
struct next reply_answer(struct request *request, int status, json_t *answer);

/* Posts `body` to every copy at once, and takes over the reference. `then` gets an array of the
 * successful answers, with a null for each copy that was reached but gave none. This call never
 * fails. */
struct next await_each_copy(struct request *request, struct peer *peer, const char *path,
                            json_t *body, answer_step then);

/* Keeps the event stream at `path` open on one of the copies for as long as the process lives, and
 * calls `on_event` for each event. Events are missed while it reconnects, so the stream must begin
 * with one. */
void peer_listen(struct peer *peer, const char *path, void (*on_event)(void));

unsigned peer_copies(const struct peer *peer);
