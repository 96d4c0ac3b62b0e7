/* The SQL that this build was made with, and the check that the database has it. */
#pragma once

#include <stdbool.h>

#include "base/embedded.h"

/* The files of sql/, each named by its path below that folder. */
extern const struct embedded sql_files[];

bool sql_file_is_migration(const struct embedded *file);

/* Whether this build has the migration of that name, such as "migrations/0001_result.sql". */
bool migration_is_known(const char *name);

/* Users see a version as MIGRATIONS-FUNCTIONS. */
struct schema_version {
    int migrations;     /* how many there are */
    char functions[17]; /* the start of a digest of every function's text */
};

struct schema_version schema_version_built(void);

/* Keeps the daemon from serving until the database is known to match, and exits if it does not. */
void schema_version_watch(void);
