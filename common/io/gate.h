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

/* Fills in the request's caller, if they may use a route that is open to `roles`. */
struct refusal gate_admit(struct request *request, enum role roles);

/* Suspension and the rate limit alone, for a caller whom the handler has identified. */
enum problem gate_judge(const struct request *request);

/* Whether a caller who was admitted some time ago still would be. */
bool gate_still_admits(const struct caller *caller);

/* This daemon's own token, good for at least a few minutes. */
const char *gate_service_token(void);

/* Signatures for one purpose, made with a key derived from the secret. */
char *gate_sign(const char *purpose, const char *message);
bool gate_verify(const char *purpose, const char *signed_text);
