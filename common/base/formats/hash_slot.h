/* Redis Cluster's hash slots, which decide the shard that holds a key. */
#pragma once

#include <stddef.h>

enum { SLOT_COUNT = 16384 };

unsigned key_slot(const char *key, size_t length);
