/* Asks providers about pending payments, since any of their callbacks can be lost. */
#pragma once

#include "providers/notices.h"

/* Asks a charge's provider about it, and records the answer. Besides those of notices.h, the
 * verdict may be pending, or NULL if there was no answer. */
struct next await_inquiry(struct request *request, const struct charge *charge, verdict_step then);

/* Starts a job for each provider in use, which makes the inquiries as they fall due and has
 * expired pages ended. */
void inquiries_start(void);
