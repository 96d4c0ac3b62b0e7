/* The table of payment providers. */
#pragma once

#include "providers/provider.h"

/* It is indexed by enum provider_name. */
extern const struct provider *const providers[];
