/* The SQL that this build was made with, and the check that the database has it. */
#pragma once

#include "base/embedded.h"

/* Everything under sql/. */
extern const struct embedded sql_files[];

struct schema_version {
    int migrations;
    char functions[17]; /* a digest */
};

struct schema_version schema_version_built(void);

/* Keeps the daemon from serving until the database is known to match, and exits if it does not. */
void schema_version_watch(void);
