/* Watches a set of clients' sockets with an epoll of its own, which the loop sees as one
 * descriptor.
 *
 * A poller serves only so many sockets in each turn of the loop. Otherwise a flood of clients would
 * make the turn long, and the stores' answers and all other clients would have to wait for its end.
 */
#pragma once

#include <stdint.h>

enum { POLLER_TURN_MAX = 256 };

typedef void (*poller_listener)(void *client, uint32_t events);

/* With a `gather_ms` above 0, sockets that become ready soon after others wait for up to that long,
 * so that one wake-up serves many of them. */
struct poller *poller_new(int turn_max, int64_t gather_ms, poller_listener on_ready);

/* `events` are epoll's. */
void poller_add(struct poller *poller, int descriptor, uint32_t events, void *client);
void poller_change(struct poller *poller, int descriptor, uint32_t events, void *client);
void poller_remove(struct poller *poller, int descriptor, const void *client);
