/* Listing and editing auctions, and the jobs that change them as time passes. */
#pragma once

#include "api/schema.h"
#include "io/process/job.h"

extern const struct schema auction_schema, auction_edit_schema, auction_list_schema;

/* Opens and closes auctions when their time comes. */
extern struct job auctions_job;

/* Voids the leading bids of suspended people, and closes their payment pages. */
extern struct job suspensions_job;
