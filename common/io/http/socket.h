/* A client's socket: bytes in, bytes out, and a bound on what waits in either direction. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct wire {
    int socket;
    uint32_t watched;
    void (*on_ready)(void *context);
    void *context;
    GString *unread; /* arrived before its turn */
    GString *unsent; /* the client is not reading fast enough */
    bool broken;
};

void wires_start(void);

/* `on_ready` is called when there may be something to read or to flush, or the wire has broken. */
void wire_open(struct wire *wire, int socket, void (*on_ready)(void *), void *context);
void wire_close(struct wire *wire);

/* What was put back, or else what the socket has; valid until the next read of any wire.
 * The end of the stream breaks the wire. */
const char *wire_read(struct wire *wire, size_t *length);
void wire_unread(struct wire *wire, const char *bytes, size_t length);

/* While a reply is awaited: notices a hang-up, and holds a little of what follows. */
void wire_hold(struct wire *wire);

/* Goes back to reading, beginning with what was held. */
void wire_resume(struct wire *wire);

void wire_write(struct wire *wire, const GString *bytes);
void wire_flush(struct wire *wire);
