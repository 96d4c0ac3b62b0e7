/* A listening socket. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct listener {
    const char *address;
    int64_t port;
    /* Strangers reach it, and the daemon's copies share it. */
    bool is_public;
    /* This many are accepted in one turn of the loop. The rest wait in the kernel's backlog. */
    int accepts_per_turn;
    /* Whether another client can be taken now. If not, or if descriptors have run out, nobody is
     * accepted until listener_resume(). It may be NULL. */
    bool (*has_room)(void);
    void (*on_client)(int descriptor);

    /* The rest belongs to listener.c. */
    struct addrinfo *resolved;
    struct event *acceptable;
    bool is_withdrawn;
};

/* Checks the address, which is the value of that setting, and exits if it is wrong. */
void listener_prepare(struct listener *listener, const char *setting);

/* Exits if the port cannot be had. */
void listener_open(struct listener *listener, int64_t max_connections);

/* Keeps the port, but leaves new clients to the other copies until listener_resume(). If there are
 * none, the kernel refuses them. */
void listener_withdraw(struct listener *listener);
void listener_resume(struct listener *listener);
void listener_close(struct listener *listener);
