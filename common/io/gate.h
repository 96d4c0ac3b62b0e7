/* Who may come in: the token, the role, suspensions, and each caller's rate. */
#pragma once

#include "base/settings.h"
#include "io/request.h"

extern const struct setting gate_settings[];

struct refusal {
    enum problem problem;
    const char *detail;
};

/* Starts polling the list of suspended people. */
void gate_start(void);

/* Fills in the request's caller, if they may use its route. */
struct refusal gate_admit(struct request *request);

/* Suspension and the rate limit alone, for a caller whom the handler has identified. */
enum problem gate_judge(const struct request *request);

/* For a handler of a route that admits the suspended, but not for all that it does. */
bool gate_has_suspended(const struct caller *caller);

/* Whether a request that was admitted some time ago still would be. */
bool gate_still_admits(const struct request *request);

/* This daemon's own token, good for at least a few minutes. */
const char *gate_service_token(void);

/* Signatures for one purpose, made with a key derived from the secret. */
char *gate_sign(const char *purpose, const char *message);
bool gate_verify(const char *purpose, const char *signed_text);
