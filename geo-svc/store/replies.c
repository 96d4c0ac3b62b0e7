/* Turns the replies of Redis's commands and of the scripts in redis/geo into C's types. */
#include "store/replies.h"

#include "api/domain/city.h"
#include "api/json.h"

int64_t number_decode(redis_value reply)
{
    return reply ? value_integer(reply) : UNREACHED;
}

bool record_decode(redis_value reply, struct record *record)
{
    return record_unpack(value_text(reply), value_length(reply), record);
}

struct bytes bytes_decode(redis_value reply)
{
    const char *start = value_text(reply) ?: "";
    return (struct bytes){ start, start + value_length(reply) };
}

/* Only the reports that are not the usual case have a note. */
void fix_outcomes_decode(redis_value reply, struct fix_outcome *outcomes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (struct fix_outcome){ .is_settled = true };
    struct bytes notes = bytes_decode(reply);
    struct fix_outcome outcome;
    for (size_t index = 0; note_take(&notes, &index, &outcome) && index < count;)
        outcomes[index] = outcome;
}

/* A home is the length of the area's name in one byte, that name, a state, and the work. */
struct home home_decode(redis_value reply, struct arena *arena)
{
    struct home home = { .is_unreached = !reply, .area = "", .work = "" };
    size_t length = value_length(reply);
    size_t area_length = length ? (unsigned char)value_text(reply)[0] : 0;
    if (area_length > CITY_ID_MAX || length < 1 + area_length + STATE_SIZE)
        return home;

    char *area = memcpy(arena_alloc(arena, length), value_text(reply) + 1, length - 1);
    state_unpack(area + area_length, &home.state);
    area[area_length] = '\0';
    home.exists = true;
    home.area = area;
    home.work = area + area_length + STATE_SIZE;
    return home;
}

struct home home_update_decode(redis_value reply)
{
    const char *area = value_text(reply);
    return (struct home){ !reply, area != NULL, g_intern_string(area ?: ""), .work = "" };
}

static const char *home_key_driver(const char *key, struct arena *arena)
{
    const char *start = key + strlen(HOME_KEY_START);
    return arena_printf(arena, "%.*s", (int)MIN(strlen(start) - 1, PERSON_ID_MAX), start);
}

void home_scan_decode(redis_value reply, struct home_scan *scan, struct arena *arena)
{
    scan->is_unreached = !reply;
    if (!reply)
        return;
    const char *cursor = value_text(value_item(reply, 1));
    redis_value keys = value_item(reply, 2);
    const char **drivers = ARENA_NEW(arena, const char *, value_count(keys));
    for (size_t i = 0; i < value_count(keys); i++)
        drivers[i] = home_key_driver(value_text(value_item(keys, i)), arena);
    scan->memory_percent = value_integer(value_item(reply, 0));
    scan->cursor = strcmp(cursor, "0") == 0 ? NULL : arena_printf(arena, "%s", cursor);
    scan->drivers = (struct list){ drivers, value_count(keys) };
}

json_t *names_decode(redis_value reply, size_t length_max)
{
    json_t *names = json_array();
    for (size_t i = 0; i < value_count(reply); i++)
        if (value_length(value_item(reply, i)) <= length_max)
            json_array_append_new(names, json_string(value_text(value_item(reply, i))));
    return names;
}

struct epoch epoch_decode(redis_value reply, struct arena *arena)
{
    if (!reply)
        return (struct epoch){ 0 };
    return (struct epoch){ value_text(value_item(reply, 0)), value_integer(value_item(reply, 1)),
                           value_integer(value_item(reply, 2)),
                           json_keep(arena, names_decode(value_item(reply, 3), SIZE_MAX)) };
}

struct outlook outlook_decode(redis_value reply)
{
    return (struct outlook){ value_count(reply) > 0 ? value_text(value_item(reply, 0)) : NULL,
                             value_count(reply) > 1 ? value_text(value_item(reply, 1)) : NULL };
}

/* The first bit says that the filter is complete, and the rest are the driver's. */
bool filter_lacks_driver(redis_value bits)
{
    if (!bits || !value_integer(value_item(bits, 0)))
        return false;
    for (size_t i = 1; i < value_count(bits); i++)
        if (!value_integer(value_item(bits, i)))
            return true;
    return false;
}
