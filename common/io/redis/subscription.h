/* A daemon's one subscription to a Redis channel. */
#pragma once

/* Listens on the channel for as long as the process lives. `on_message` gets NULL each time the
 * subscription starts afresh, because messages may have been missed until then. */
void redis_subscribe(const char *channel, void (*on_message)(const char *message));
