/* Drives libcurl's multi interface from libevent. */
#include "io/outbound/fetch.h"

#include <curl/curl.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include "api/json.h"
#include "io/process/loop.h"

enum { REPLY_MAX = 32 << 20, CONNECT_WAIT_MS = 1000, KEPT_CONNECTIONS = 256, KEPT_IDLE_S = 30 };

struct transfer {
    struct curl_slist *headers;
    GString *reply;
    void (*done)(const struct fetch_result *result, void *context);
    void *context;
    bool (*may_reach)(const char *address);
    void (*on_line)(const char *line, void *context);
    bool was_barred;
    int sendings; /* libcurl sends a request again when a kept connection turns out dead */
};

static CURLM *multi;

static void transfer_finish(CURL *handle, CURLcode code)
{
    struct transfer *transfer = NULL;
    long status = 0;
    long sent_bytes = 0;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &transfer);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_REQUEST_SIZE, &sent_bytes);
    curl_multi_remove_handle(multi, handle);
    curl_easy_cleanup(handle);

    struct fetch_result result = { .fault = curl_easy_strerror(code), .sent = sent_bytes > 0 };
    if (transfer->was_barred && !result.sent)
        result.fault = "The address is not public, and has not been allowed";
    /* The request was sent twice. A server that failed the repeat may have acted on the first
     * before it went down, so this 5xx does not prove that nothing was changed. */
    if (code == CURLE_OK && transfer->sendings > 1 && status >= 500)
        result.fault = "The connection broke, and the request failed when it was sent again";
    else if (code == CURLE_OK)
        result = (struct fetch_result){
            (int)status, json_loadb(transfer->reply->str, transfer->reply->len, 0, NULL), NULL, true
        };
    transfer->done(&result, transfer->context);

    json_decref(result.body);
    curl_slist_free_all(transfer->headers);
    g_string_free(transfer->reply, true);
    g_free(transfer);
}

/* A server that writes a reply in pieces with Nagle's algorithm on, as OSRM does, holds back the
 * second until the first is acknowledged, and on a kept connection Linux delays that by 40 ms. The
 * option does not last, so it is set before every read. */
static void socket_acknowledge_now(evutil_socket_t socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &(int){ 1 }, sizeof(int));
}

static void multi_on_event(evutil_socket_t socket, short events, void *unused)
{
    int count = 0;
    int flags =
        (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0);
    if (events & EV_READ)
        socket_acknowledge_now(socket);
    curl_multi_socket_action(multi, socket < 0 ? CURL_SOCKET_TIMEOUT : socket, flags, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));)
        transfer_finish(message->easy_handle, message->data.result);
}

static int multi_watch_socket(CURL *handle, curl_socket_t socket, int wanted, void *unused,
                              void *watch)
{
    if (watch)
        event_free(watch);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int events = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    watch = event_new(loop_base(), socket, (short)(events | EV_PERSIST), multi_on_event, NULL);
    event_add(watch, NULL);
    curl_multi_assign(multi, socket, watch);
    return 0;
}

static int multi_set_timer(CURLM *unused, long delay_ms, void *timer)
{
    if (delay_ms < 0)
        event_del(timer);
    else
        timer_start(timer, delay_ms);
    return 0;
}

static void multi_start(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, multi_watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, multi_set_timer);
    curl_multi_setopt(multi, CURLMOPT_TIMERDATA, evtimer_new(loop_base(), multi_on_event, NULL));
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
}

static size_t transfer_on_bytes(char *bytes, size_t size, size_t length, void *context)
{
    const struct transfer *transfer = context;
    GString *reply = g_string_append_len(transfer->reply, bytes, (gssize)length);
    for (char *end; transfer->on_line && (end = memchr(reply->str, '\n', reply->len));) {
        *end = '\0';
        transfer->on_line(reply->str, transfer->context);
        g_string_erase(reply, 0, end + 1 - reply->str);
    }
    return reply->len > REPLY_MAX ? 0 : length;
}

static size_t transfer_on_unwanted(char *bytes, size_t size, size_t length, void *unused)
{
    return length;
}

static curl_socket_t transfer_open_socket(void *context, curlsocktype purpose,
                                          struct curl_sockaddr *to)
{
    struct transfer *transfer = context;
    char address[NI_MAXHOST];
    if (getnameinfo(&to->addr, to->addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST) ==
            0 &&
        transfer->may_reach(address))
        return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    transfer->was_barred = true;
    return CURL_SOCKET_BAD;
}

/* libcurl calls this each time before it sends the request. A connection that was kept from a call
 * to another daemon skips transfer_open_socket(), so the address is checked here too. */
static int transfer_on_connected(void *context, char *address, char *own, int port, int own_port)
{
    struct transfer *transfer = context;
    transfer->sendings++;
    transfer->was_barred = transfer->may_reach && !transfer->may_reach(address);
    return transfer->was_barred ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void transfer_guard(struct transfer *transfer, CURL *handle)
{
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, transfer_open_socket);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, transfer_on_unwanted);
}

static void transfer_add_header(struct transfer *transfer, const char *start, const char *value)
{
    if (!value)
        return;
    g_autofree char *line = g_strconcat(start, value, NULL);
    transfer->headers = curl_slist_append(transfer->headers, line);
}

void fetch_start(const struct fetch *fetch,
                 void (*done)(const struct fetch_result *result, void *context), void *context)
{
    if (!multi)
        multi_start();
    struct transfer *transfer = g_new(struct transfer, 1);
    *transfer = (struct transfer){ NULL,    g_string_new(""), done,
                                   context, fetch->may_reach, fetch->on_line };
    for (const char *const *line = fetch->headers; line && *line; line++)
        transfer_add_header(transfer, "", *line);
    transfer_add_header(transfer, "Authorization: Bearer ", fetch->token);
    transfer_add_header(transfer, "X-Request-Id: ", fetch->request_id);
    transfer_add_header(transfer, "Idempotency-Key: ", fetch->idempotency_key);
    transfer_add_header(transfer, "Content-Type: ", fetch->body ? "application/json" : NULL);

    CURL *handle = curl_easy_init();
    if (fetch->body) {
        g_autofree char *text = json_text(fetch->body);
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, text);
    }
    if (fetch->text)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, fetch->text);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, fetch->method);
    curl_easy_setopt(handle, CURLOPT_URL, fetch->url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_PROXY, ""); /* a token must not follow $http_proxy */
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)fetch->timeout_ms);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(fetch->is_distant ? fetch->timeout_ms : CONNECT_WAIT_MS));
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, (long)KEPT_IDLE_S);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    /* Without this, a timeout would block the loop until a hung name look-up had ended. */
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, transfer_on_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, transfer_on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    if (fetch->may_reach)
        transfer_guard(transfer, handle);
    curl_multi_add_handle(multi, handle);
}
