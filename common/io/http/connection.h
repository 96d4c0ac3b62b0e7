/* HTTP/1.1 connections: one request at a time, and a deadline in every state but working. */
#pragma once

#include "io/request.h"

void connection_open(int descriptor);
size_t connections_count(void);

/* Ends those that are past their deadline. */
void connections_sweep(void);

/* From now on each closes after its next reply, or after a moment without a request. */
void connections_drain(void);

/* Sends part of a reply that has no end, with its head before the first part.
 * False if the client has gone, or is too far behind. */
bool connection_stream(struct request *request, const char *content_type, const char *text);
