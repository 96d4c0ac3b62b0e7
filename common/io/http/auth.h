/* Who may come in: the token, the role, suspensions, and each caller's rate. */
#pragma once

#include "base/settings.h"
#include "io/request.h"

extern const struct setting auth_settings[];

struct refusal {
    enum problem problem;
    const char *detail;
};

/* Starts polling the list of suspended people. */
void auth_start(void);

/* Fills in the request's caller, if they may use its route. */
struct refusal auth_admit(struct request *request);

/* Suspension and the rate limit alone, for a caller whom the handler has identified. */
enum problem auth_judge(const struct request *request);

/* For a handler of a route that admits the suspended, but not for all that it does. */
bool auth_has_suspended(const struct caller *caller);

/* Whether a request that was admitted some time ago still would be. */
bool auth_still_admits(const struct request *request);

/* This daemon's own token, good for at least a few minutes. */
const char *auth_service_token(void);

/* Signatures for one purpose, made with a key derived from the secret. */
char *auth_sign(const char *purpose, const char *message);
bool auth_verify(const char *purpose, const char *signed_text);
