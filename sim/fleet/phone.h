/* A simulated driver's phone, which holds the link: fixes go up, and the driver's work comes down.
 * After client_close() it sends nothing and calls nobody back. */
#pragma once

#include "fleet/client.h"

/* `work` is shaped like the reply to a location report. */
typedef void phone_listener(json_t *work, void *context);

/* Opens the link, and opens it again whenever it ends. A phone is never freed. */
struct phone *phone_start(struct person *driver, phone_listener *on_work, void *context);

/* Sends a fix, and takes the reference to it. While there is no link the fix is lost, since the
 * next one replaces it. */
void phone_report(struct phone *phone, json_t *fix);

/* Calls `done` once the service has handled all that was reported, or has failed to. If there is
 * no link, it calls it at once. */
void phone_sync(struct phone *phone, client_callback *done, void *context);

/* Opens one link and closes it again, for code outside the event loop. Returns why that could not
 * be done, for g_free(), or NULL. */
char *phone_try_link(struct person *driver);
