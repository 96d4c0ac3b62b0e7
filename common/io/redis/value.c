/* Reads Redis's replies for code that may not include hiredis. */
#include <hiredis/hiredis.h>

#include "base/assertion.h"
#include "io/redis/redis.h"

const char *value_text(redis_value value)
{
    return value && value->type == REDIS_REPLY_STRING ? value->str : NULL;
}

size_t value_length(redis_value value)
{
    return value && value->type == REDIS_REPLY_STRING ? value->len : 0;
}

int64_t value_integer(redis_value value)
{
    return value && value->type == REDIS_REPLY_INTEGER ? value->integer : 0;
}

size_t value_count(redis_value value)
{
    return value && value->type == REDIS_REPLY_ARRAY ? value->elements : 0;
}

redis_value value_item(redis_value value, size_t index)
{
    ASSERT(index < value_count(value));
    return value->element[index];
}
