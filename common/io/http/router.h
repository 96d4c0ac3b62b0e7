/* Finds a request's route and decides whether to admit it. Counts and logs every reply. */
#pragma once

#include "io/http/auth.h"
#include "io/route.h"

/* Adds a table of routes. While `is_overloaded` returns true, those that are not urgent refuse
 * requests before parsing their bodies. It may be NULL. */
void router_add(const struct route *routes, bool (*is_overloaded)(void));

/* Returns the row that has been added with this method and path, or NULL. */
const struct route *router_find(const char *method, const char *path);

/* Admits or refuses a request by its head alone, and sets how large a body it may have. */
struct refusal router_admit(struct request *request);

/* Returns the problem to send in place of this one. It differs only for a route that is marked
 * `takes_4xx_as_final`. */
enum problem router_problem(const struct request *request, enum problem problem);

/* Logs and counts a reply. */
void router_account(const struct request *request, const struct reply *reply);
