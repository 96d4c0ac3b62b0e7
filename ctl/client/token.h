/* Bearer tokens that the command signs itself, with the service's secret. */
#pragma once

#include "api/token.h"

/* Returns a token that expires `life_ms` from now. The caller frees it with g_free(). */
char *token_issue(const char *secret, const char *id, enum role role, int64_t life_ms);
