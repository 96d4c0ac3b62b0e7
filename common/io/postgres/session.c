/* Wraps libpq's blocking calls, and finds the server that takes writes among several hosts. */
#include "io/postgres/session.h"

#include <glib.h>
#include <libpq-fe.h>
#include <stdbool.h>

static const char *database_url;
const struct setting database_url_settings[] = {
    SETTING("database-url", database_url,
            "PostgreSQL's address, in any form that libpq takes. Of several hosts, the one that "
            "takes writes is used."),
    { 0 },
};

/* libpq's own message is not shown, as it may quote the password. */
void postgres_check_url(void)
{
    PQconninfoOption *options = PQconninfoParse(database_url, NULL);
    if (!options)
        settings_refuse("database-url", "must look like postgresql://USER:PASSWORD@HOST:PORT/NAME");
    PQconninfoFree(options);
}

static void notice_ignore(void *context, const char *message)
{
}

/* libpq treats the keywords before dbname as defaults, which the address may override. Those after
 * it override the address, unless they are NULL. */
static PGconn *server_connect(const char *application, const char *host, const char *port)
{
    // clang-format off
    const char *keys[] = { "connect_timeout", "target_session_attrs", "application_name",
                           "dbname", "client_encoding", "host", "port", NULL };
    const char *values[] = { "2", "read-write", application,
                             database_url, "UTF8", host, port, NULL };
    // clang-format on

    /* libpq prints the server's notices on stderr, which is our log, and some come during the
     * login. Only a connection that was begun without blocking can be silenced before that, and
     * only a blocking one keeps to connect_timeout. So begin the one, and redo it as the other. */
    PGconn *connection = PQconnectStartParams(keys, values, true);
    PQsetNoticeProcessor(connection, notice_ignore, NULL);
    if (PQstatus(connection) != CONNECTION_BAD)
        PQreset(connection);
    return connection;
}

static char **connection_list(PGconn *connection, const char *keyword)
{
    PQconninfoOption *options = PQconninfo(connection), *option = options;
    while (strcmp(option->keyword, keyword) != 0)
        option++;
    char **list = g_strsplit(option->val ?: "", ",", 0);
    PQconninfoFree(options);
    return list;
}

/* libpq tries no further host once one has accepted the connection and then dropped it, as a proxy
 * does in front of a dead server. This tries the hosts that it left out, and returns NULL if none
 * of them will do. */
static PGconn *untried_connect(PGconn *failed, const char *application)
{
    g_auto(GStrv) hosts = connection_list(failed, "host");
    g_auto(GStrv) ports = connection_list(failed, "port");
    bool is_untried = false;
    for (size_t i = 0; hosts[i] && ports[0]; i++) {
        const char *port = ports[i < g_strv_length(ports) ? i : 0];
        PGconn *other =
            is_untried ? server_connect(application, hosts[i], *port ? port : "5432") : NULL;
        if (PQstatus(other) == CONNECTION_OK)
            return other;
        PQfinish(other);
        is_untried |= strcmp(hosts[i], PQhost(failed)) == 0 && g_strcmp0(port, PQport(failed)) == 0;
    }
    return NULL;
}

struct pg_conn *postgres_connect(const char *application)
{
    PGconn *first = server_connect(application, NULL, NULL);
    PGconn *other = PQstatus(first) == CONNECTION_OK ? NULL : untried_connect(first, application);
    if (other)
        PQfinish(first);
    return other ?: first;
}

struct pg_conn *session_open(const char *application, char **fault)
{
    postgres_check_url();
    PGconn *session = postgres_connect(application);
    if (PQstatus(session) == CONNECTION_OK)
        return session;
    *fault = g_strchomp(g_strdup(PQerrorMessage(session)));
    PQfinish(session);
    return NULL;
}

static json_t *result_rows(const PGresult *result)
{
    json_t *rows = json_array();
    for (int row = 0; row < PQntuples(result); row++) {
        json_t *values = json_array();
        for (int column = 0; column < PQnfields(result); column++)
            json_array_append_new(values, json_string(PQgetvalue(result, row, column)));
        json_array_append_new(rows, values);
    }
    return rows;
}

json_t *session_run(struct pg_conn *session, const char *sql, const char *const *parameters,
                    char **fault)
{
    int count = parameters ? (int)g_strv_length((char **)parameters) : 0;
    PGresult *result = parameters
                           ? PQexecParams(session, sql, count, NULL, parameters, NULL, NULL, 0)
                           : PQexec(session, sql);
    ExecStatusType status = PQresultStatus(result);
    json_t *rows =
        status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK ? result_rows(result) : NULL;
    if (!rows)
        *fault = g_strchomp(g_strdup(PQerrorMessage(session)));
    PQclear(result);
    return rows;
}

void session_close(struct pg_conn *session)
{
    PQfinish(session);
}
