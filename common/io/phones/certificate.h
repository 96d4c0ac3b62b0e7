/* The certificate that a daemon presents, with the rest of its TLS settings. */
#pragma once

#include <stdint.h>

/* Loads a PEM chain and its key, and from then on reloads them whenever either file changes.
 * Returns NULL, or why they cannot be used. */
const char *certificate_start(const char *chain_path, const char *key_path);

int64_t certificate_ends_at_ms(void);
