/* The interface of a fuzz target: one function, which aborts if its input breaks a property. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/assertion.h"

/* A minute into 2026, which the seeds' times are near. */
#define FUZZ_NOW_MS INT64_C(1767225660000)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
