/* Takes a request to its handler, which sees only admitted callers and valid input. */
#pragma once

#include "io/http/auth.h"
#include "io/route.h"

/* While `is_overloaded`, if there is one, these routes refuse all but urgent requests unread. */
void router_add(const struct route *routes, bool (*is_overloaded)(void));

/* Judges a request by its head alone, and sets how large a body it may have. */
struct refusal router_admit(struct request *request);

/* The problem that the request's client should be given in place of this one. */
enum problem router_problem(const struct request *request, enum problem problem);

/* Logs and counts a reply. */
void router_account(const struct request *request, const struct reply *reply);
