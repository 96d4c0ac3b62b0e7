/* The schema of the routes that take only an id. */
#include "fields.h"

static const struct field id_fields[] = { ID_FIELD(struct id_input) };
const struct schema id_schema = SCHEMA(struct id_input, id_fields);
