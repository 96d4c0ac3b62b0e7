/* flagfall erasures repeat: erases again the people whom a restore has brought back.
 *
 * The record of erasures names nobody. Each entry has a digest of the person's id, keyed by the
 * token secret, so the people are found by digesting every id that the database knows. */
#include <stdio.h>

#include "api/domain/erasure_record.h"
#include "api/json.h"
#include "api/token.h"
#include "base/formats/signer.h"
#include "client/api_client.h"
#include "command/command.h"
#include "database/connection.h"
#include "io/postgres/schema_version.h"

struct repetition {
    struct pg_conn *session;
    json_t *entries; /* {id: {text, digest}} for each that is still to be carried out */
    int erased, failed;
};

/* Returns the rows of one file of sql/. On a failure it says why, and returns NULL. */
static json_t *file_run(struct pg_conn *session, const char *name, const char *parameter)
{
    g_autofree char *fault = NULL;
    json_t *rows = database_query(session, embedded_find(sql_files, name)->text, parameter, &fault);
    if (!rows)
        command_fail("%s", fault);
    return rows;
}

static bool entries_read(json_t *entries, const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, &error))
        return !command_fail("%s. If nobody was ever erased, there is nothing to repeat; "
                             "otherwise name a copy of the record, or market-svc's log",
                             error->message);
    g_autoptr(GRegex) pattern = g_regex_new(ERASURE_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(pattern, text, (gssize)length, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        json_object_set_new(entries, parts[1],
                            json_pack("{s:s, s:s}", "text", parts[0], "digest", parts[2]));
    }
    return true;
}

/* An id may have been given out again since its erasure, so no entry is carried out twice. */
static bool entries_drop_done(struct repetition *repetition)
{
    json_auto_t *done = file_run(repetition->session, "erasures/done.sql", NULL);
    for (size_t i = 0; i < json_array_size(done); i++)
        json_object_del(repetition->entries, cell_text(done, i, 0));
    return done != NULL;
}

/* Returns {digest: id} for these people. */
static json_t *people_by_digest(const json_t *people, struct signer *signer)
{
    json_t *found = json_object();
    for (size_t i = 0; i < json_array_size(people); i++) {
        g_autofree char *signed_id = signer_sign(signer, cell_text(people, i, 0));
        json_object_set_new(found, erasure_digest(signed_id), json_string(cell_text(people, i, 0)));
    }
    return found;
}

/* Unpaid fares are left as they are: the backup does not say how they ended, and writing them off
 * would take away a driver's pay. The API answers 202 while it has more to erase. */
static bool person_erase(const char *person)
{
    g_autofree char *escaped = g_uri_escape_string(person, NULL, false);
    g_autofree char *path = g_strconcat("/v1/people/", escaped, "/erase", NULL);
    json_auto_t *body = json_pack("{s:b}", "leave_unsettled", true);
    struct fetch_result reply = { .status = 202 };
    while (reply.status == 202) {
        json_decref(reply.body);
        reply = api_client_call("POST", path, body, NULL);
    }
    if (reply.status != 200) {
        command_fail("cannot erase %s:", person);
        api_client_fail(&reply);
    }
    json_decref(reply.body);
    return reply.status == 200;
}

/* `person` is NULL if the backup does not know them, and then there is nothing to erase. */
static void entry_repeat(struct repetition *repetition, const char *id, const char *person)
{
    json_auto_t *marked = !person || person_erase(person)
                              ? file_run(repetition->session, "erasures/mark_done.sql", id)
                              : NULL;
    repetition->erased += person && marked;
    repetition->failed += !marked;
}

/* Carries out the entries that were signed with this secret, and takes them off the list. */
static void entries_repeat(struct repetition *repetition, const json_t *people, const char *secret)
{
    struct signer *signer = signer_derive(secret, ERASURE_PURPOSE);
    json_auto_t *known = people_by_digest(people, signer);
    const char *id = NULL;
    json_t *entry = NULL;
    void *next = NULL;
    json_object_foreach_safe (repetition->entries, next, id, entry) {
        if (!signer_verify(signer, json_get_text(entry, "text")))
            continue;
        entry_repeat(repetition, id, json_get_text(known, json_get_text(entry, "digest")));
        json_object_del(repetition->entries, id);
    }
    signer_free(signer);
}

static int repetition_run(struct repetition *repetition, const char *second_secret)
{
    json_auto_t *people = entries_drop_done(repetition)
                              ? file_run(repetition->session, "erasures/people.sql", NULL)
                              : NULL;
    if (!people)
        return EXIT_FAILURE;
    entries_repeat(repetition, people, api_client_secret());
    if (second_secret)
        entries_repeat(repetition, people, second_secret);
    printf("People erased again: %d\n", repetition->erased);
    if (json_object_size(repetition->entries) > 0)
        return command_fail("%zu of the erasures were made under another token secret; give it as "
                            "FLAGFALL_SECOND_TOKEN_SECRET",
                            json_object_size(repetition->entries));
    if (repetition->failed)
        return command_fail("%d of the erasures failed; deal with the causes above, and run this "
                            "again",
                            repetition->failed);
    return EXIT_SUCCESS;
}

int erasures_repeat_main(int argc, char **argv)
{
    const char *record = NULL;
    const char *second_secret = NULL;
    const struct setting settings[] = {
        ERASURE_RECORD_SETTING(record),
        SETTING("second-token-secret", second_secret,
                "An earlier token secret, for the erasures that were made under it.",
                .optional = true, .min = TOKEN_SECRET_MIN),
        { 0 },
    };
    const struct program program = {
        "flagfall erasures repeat",
        "Erases again the people whom a restore has brought back, and leaves all money as the\n"
        "backup has it. It reads this host's record of erasures, or else each FILE: a copy of\n"
        "a record, or a log of market-svc. It is safe to repeat.",
        "[FILE...]",
        { settings, database_url_settings, api_client_settings },
    };
    char **files = settings_load(&program, argc, argv);
    json_auto_t *entries = json_object();
    if (!files[0] && !entries_read(entries, record))
        return EXIT_FAILURE;
    for (char **file = files; *file; file++)
        if (!entries_read(entries, *file))
            return EXIT_FAILURE;

    struct repetition repetition = { database_connect(&program), entries };
    if (!repetition.session)
        return EXIT_FAILURE;
    int status = repetition_run(&repetition, second_secret);
    session_close(repetition.session);
    return status;
}
