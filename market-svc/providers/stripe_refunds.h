/* The job that finds Stripe's refunds and lost disputes whose webhooks never came. */
#pragma once

#include "io/process/job.h"

extern struct job stripe_refunds_job;
