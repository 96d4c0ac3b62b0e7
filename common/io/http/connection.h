/* Clients' HTTP/1.1 connections. Each serves one request at a time, and has a deadline whenever it
 * is waiting for the client. */
#pragma once

#include "io/request.h"
#include "io/sockets/client_socket.h"

/* A public connection is one to the driver port. */
void connection_open(int descriptor, bool is_public);

/* Replies with 101, and gives the connection's socket to an owner that speaks another protocol. It
 * must be a handler's first step. */
struct next reply_upgraded(struct request *request, struct client_socket *socket,
                           const struct client_owner *owner);

/* Sends the next part of a streamed reply, preceded by the head if it is the first. Returns false
 * if the client has gone, or has fallen too far behind. */
bool connection_stream(struct request *request, const char *content_type, const char *text);
