/* One WebSocket to the link's route, in the clear or through TLS, on the event loop. */
#pragma once

#include "base/settings.h"
#include "io/outbound/fetch.h"

/* The rows for --driver-url and --driver-ca-file. */
extern const struct setting channel_settings[];

/* Chooses where channels go: to --driver-url, or without that to the public address. Exits if a
 * setting is bad. Returns the address. */
const char *channels_prepare(const char *public_url);

/* Both are called from the loop, never from inside one of the functions below. */
struct channel_listener {
    /* It may send, but must not free the channel. */
    void (*on_message)(json_t *message, void *context);
    /* It must free the channel. `why` has a refusal's status and body, or else a fault. */
    void (*on_end)(const struct fetch_result *why, void *context);
    void *context;
};

struct channel *channel_open(const char *token, struct channel_listener listener);

/* Only once a message has come, which shows that the handshake is over. */
void channel_send(struct channel *channel, const char *text);

void channel_free(struct channel *channel);
