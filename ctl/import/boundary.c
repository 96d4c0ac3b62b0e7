/* Reads a boundary's file, and sends it to the API with the settings that were given. */
#include "import/boundary.h"

#include <stdio.h>

#include "client/api_client.h"
#include "command/command.h"

json_t *option_number(int64_t number)
{
    return number == OPTION_UNSET ? NULL : json_integer(number);
}

json_t *boundary_load(const char *file)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(strcmp(file, "-") == 0 ? "/dev/stdin" : file, &text, &length,
                             &error)) {
        command_fail("%s", error->message);
        return NULL;
    }
    g_autofree char *fault = NULL;
    json_t *boundary = json_parse(text, length, &fault);
    if (!boundary)
        command_fail("%s is not GeoJSON in UTF-8: %s", file, fault);
    return boundary;
}

/* The API knows a wrong field as tariff.per_km, and the user as --per-km. */
static void errors_name_options(json_t *errors, const struct setting *options)
{
    for (size_t i = 0; i < json_array_size(errors); i++) {
        json_t *error = json_array_get(errors, i);
        const char *field = json_get_text(error, "field") ?: "";
        const char *dot = strchr(field, '.');
        g_autofree char *name = g_strdelimit(g_strdup(dot ? dot + 1 : field), "_", '-');
        for (const struct setting *option = options; option->name; option++)
            if (strcmp(option->name, name) == 0)
                json_object_set_new(error, "field", json_sprintf("--%s", name));
    }
}

/* Prints what the API stored or refused, releases the reply's body, and returns the exit status. */
static int import_report(struct fetch_result reply, const struct setting *options)
{
    json_auto_t *stored = reply.body;
    errors_name_options(json_object_get(reply.body, "errors"), options);
    if (reply.status != 200 && reply.status != 201)
        return api_client_fail(&reply);
    /* The extent shows at once a file whose latitudes and longitudes are swapped. */
    double box[4] = { 0 };
    json_unpack(json_object_get(stored, "bbox"), "[F, F, F, F]", &box[0], &box[1], &box[2],
                &box[3]);
    printf("%s %s: %.1f km2, latitude %.3f to %.3f, longitude %.3f to %.3f\n",
           reply.status == 201 ? "created" : "replaced", json_get_text(stored, "id"),
           json_get_number(stored, "area_km2"), box[1], box[3], box[0], box[2]);
    const json_t *warnings = json_object_get(stored, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        printf("warning: %s\n", json_string_value(json_array_get(warnings, i)));
    return EXIT_SUCCESS;
}

/* Only what was given is sent, so whatever somebody else changes meanwhile is kept. The default
 * name goes only with a PUT that creates, which gets 412 if somebody else has been quicker. */
int boundary_send(const char *path, const char *name, json_t *changes,
                  const struct setting *options)
{
    struct fetch_result reply = api_client_call("GET", path, NULL, NULL);
    if (reply.status != 200 && reply.status != 404)
        return import_report(reply, options);
    json_decref(reply.body);
    if (reply.status == 404) {
        json_auto_t *named = json_pack("{s:s}", "name", name);
        json_object_update(named, changes);
        reply = api_client_call("PUT", path, named, "If-None-Match: *");
        if (reply.status != 412)
            return import_report(reply, options);
        json_decref(reply.body);
    }
    return import_report(api_client_call("PUT", path, changes, NULL), options);
}
