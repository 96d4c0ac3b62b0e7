/* Links: WebSockets on which a client sends the bodies of one route's requests, and is pushed the
 * state that the route's replies carry whenever it changes.
 *
 * Each message becomes a request, so the route's handler cannot tell how it came. A link has one
 * request in flight at a time, which keeps its messages, and so its states, in order. */
#pragma once

#include "io/route.h"

struct link_rules {
    const char *path;          /* of the POST route that takes the messages */
    const char *empty_message; /* a body that changes nothing, and so only fetches the state */
    const char *empty_opening; /* of the reply to that body, up to where the state begins */
    /* These two are given the text of a successful reply. The first returns the end of it that is
     * the client's state, and the second whether the rest is worth telling the client. */
    const char *(*state_of)(const char *reply);
    bool (*needs_answer)(const char *reply);
};

/* A link that is silent for this long is dropped. */
void links_start(int64_t silence_ms);

/* Turns the request's connection into a link. It must be the handler's first step. */
struct next reply_link(struct request *request, const struct link_rules *rules);

/* Has this caller's links fetch their state, or all links if the id is NULL. */
void links_wake(const char *caller_id);

/* Reads this caller's links now, without waiting for their turn. Returns whether any of their
 * messages have yet to be handled, even those of a link that has closed. */
bool links_read_now(const char *caller_id);

/* Whether any message waits for its turn, even one whose link has closed. */
bool links_have_messages(void);

int64_t links_count(void);

/* From now on no link is opened, because the daemon is stopping. */
void links_refuse_new(void);
