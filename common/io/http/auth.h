/* Decides whether a caller is admitted, by their token, role, suspension and rate of requests. */
#pragma once

#include "base/settings.h"
#include "io/request.h"

extern const struct setting auth_settings[];

/* Its problem is PROBLEM_none if the request is not refused. */
struct refusal {
    enum problem problem;
    const char *detail;
};

/* Sets up the keys and limits, and starts polling the list of suspended people. */
void auth_start(void);

/* Identifies the request's caller from the token, and checks that they may use its route. */
struct refusal auth_admit(struct request *request);

/* Checks only suspension and the rate limit. It is for a handler that has identified its caller in
 * some other way than by a token. */
enum problem auth_judge(const struct request *request);

/* Whether the caller is suspended. It is for a route that admits suspended people, but not for
 * everything that it can do. */
bool auth_has_suspended(const struct caller *caller);

/* For a caller who stays, on a stream or a link: returns why they would no longer be admitted to
 * the route, which is an expired token or a suspension, or else PROBLEM_none. */
enum problem auth_recheck(const struct caller *caller, const struct route *route);

/* Counts the changes to the list of suspended people. */
uint64_t auth_suspensions_changes(void);

/* Returns the token with which this daemon calls others. It is valid for at least a few minutes. */
const char *auth_service_token(void);

/* Sign and verify texts, such as quotes, with a key that is derived from the token secret for that
 * one purpose. The caller frees a signed text with g_free(). */
char *auth_sign(const char *purpose, const char *message);
bool auth_verify(const char *purpose, const char *signed_text);
