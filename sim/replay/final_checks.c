/* Lists trips as an operator, and runs `flagfall check` as a child process. */
#include "replay/final_checks.h"

#include "api/json.h"
#include "replay/run.h"

static void trips_add_ours(json_t *ours, const json_t *trips)
{
    for (size_t i = 0; i < json_array_size(trips); i++)
        if (g_str_has_prefix(json_get_text(json_array_get(trips, i), "rider_id") ?: "", run.name))
            json_array_append(ours, json_array_get(trips, i));
}

static bool trips_collect(json_t *ours, const char *status)
{
    g_autofree char *after = NULL;
    do {
        g_autofree char *query =
            g_strdup_printf("status=%s&limit=500%s%s", status, after ? "&after=" : "", after ?: "");
        struct fetch_result reply = client_await(&run.operator, CALL_trips, query, NULL);
        json_auto_t *page = reply.body;
        if (!reply_is_success(&reply))
            return false;
        trips_add_ours(ours, json_object_get(page, "trips"));
        g_free(after);
        after = g_strdup(json_get_text(page, "next"));
    } while (after);
    return true;
}

json_t *open_trips_list(void)
{
    static const char *const statuses[] = { "ordered",  "scheduled", "searching",
                                            "accepted", "arrived",   "in_progress" };
    json_auto_t *trips = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        if (!trips_collect(trips, statuses[i]))
            return NULL;
    return json_incref(trips);
}

void open_trips_cancel(const json_t *trips)
{
    for (size_t i = 0; i < json_array_size(trips); i++) {
        const char *id = json_get_text(json_array_get(trips, i), "id");
        json_decref(client_await(&run.operator, CALL_cancel, id, NULL).body);
    }
}

static json_t *check_json(const char *result, const char *output)
{
    g_autofree char *text = g_strchomp(g_utf8_make_valid(output, -1));
    return json_pack("{s:s, s:s}", "result", result, "output", text);
}

/* Runs the `flagfall` in this program's own folder, so that both are from one build. */
json_t *invariants_check(void)
{
    if (!settings.database_url)
        return check_json("skipped", "FLAGFALL_DATABASE_URL is not set.");
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: ".");
    g_autofree char *program = g_build_filename(folder, "flagfall", NULL);
    g_autofree char *output = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_setenv("FLAGFALL_DATABASE_URL", settings.database_url, true);
    if (!g_spawn_sync(NULL, (char *[]){ program, "check", NULL }, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                      &output, NULL, &status, &error))
        return check_json("failed", error->message);
    return check_json(status == 0 ? "passed" : "failed", output);
}
