/* Clients' HTTP/1.1 connections. Each serves one request at a time, and has a deadline whenever it
 * is waiting for the client. */
#pragma once

#include "io/request.h"

void connection_open(int descriptor);
size_t connections_count(void);

/* Ends the connections that are past their deadline. */
void connections_sweep(void);

/* From now on, each connection closes after its next reply, or after a moment without a request. */
void connections_drain(void);

/* Sends the next part of a streamed reply, preceded by the head if it is the first. Returns false
 * if the client has gone, or has fallen too far behind. */
bool connection_stream(struct request *request, const char *content_type, const char *text);
