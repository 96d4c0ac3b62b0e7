/* A queue for each client, and the clients in a ring. A client is the address that nginx gives. */
#include "tiles/queue.h"

/* A large screen asks for about 150 tiles at once. */
enum { WAITING_MAX = 512 };

struct client {
    char *address;
    GQueue requests;
};

static GQueue clients; /* each has a request, and the first has the next turn */
static size_t waiting;

static struct client *client_find(const char *address)
{
    for (GList *link = clients.head; link; link = link->next)
        if (strcmp(((struct client *)link->data)->address, address) == 0)
            return link->data;
    struct client *client = g_new(struct client, 1);
    *client = (struct client){ g_strdup(address) };
    g_queue_push_tail(&clients, client);
    return client;
}

static struct request *client_take(struct client *client, void *(*pop)(GQueue *))
{
    struct request *request = pop(&client->requests);
    waiting--;
    if (client->requests.length == 0) {
        g_queue_remove(&clients, client);
        g_free(client->address);
        g_free(client);
    }
    return request;
}

struct request *tile_queue_push(struct request *request)
{
    struct client *greediest = client_find(http_header(&request->http, HEADER_REAL_IP) ?: "");
    g_queue_push_tail(&greediest->requests, request);
    if (++waiting <= WAITING_MAX)
        return NULL;
    for (GList *link = clients.head; link; link = link->next)
        if (((struct client *)link->data)->requests.length > greediest->requests.length)
            greediest = link->data;
    return client_take(greediest, g_queue_pop_tail);
}

struct request *tile_queue_pop(void)
{
    if (waiting == 0)
        return NULL;
    g_queue_push_tail_link(&clients, g_queue_pop_head_link(&clients));
    return client_take(g_queue_peek_tail(&clients), g_queue_pop_head);
}
