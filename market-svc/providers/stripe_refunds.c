/* Sweeps Stripe's list of events for refunds and lost disputes. Recording one twice changes
 * nothing, so no position in that list is stored: the first sweep after a start reads all that
 * Stripe keeps, and each later one reads only what is new. */
#include "providers/stripe_refunds.h"

#include "base/clock.h"
#include "core/stripe_protocol.h"
#include "providers/notices.h"
#include "providers/stripe.h"

enum { SWEEP_EVERY_MS = 60 * 1000 };

static struct {
    int64_t since_ms; /* when the last whole sweep began */
    int64_t began_ms; /* when this one did */
    char *after;      /* the last event that it has recorded, or NULL between sweeps */
} sweep;

/* Each run of the job takes one page of the list. */
struct events_page {
    const json_t *list;
    size_t next;
};

static struct next page_end(struct request *request, const struct events_page *page)
{
    const json_t *last = json_array_get(json_object_get(page->list, "data"), page->next - 1);
    g_clear_pointer(&sweep.after, g_free);
    if (json_get_boolean(page->list, "has_more"))
        sweep.after = g_strdup(json_get_text(last, "id"));
    if (sweep.after)
        return job_again(request);
    sweep.since_ms = sweep.began_ms;
    return job_done(request);
}

static struct next page_record_next(struct request *request, const char *last_verdict)
{
    struct events_page *page = request->state;
    const json_t *events = json_object_get(page->list, "data");
    while (page->next < json_array_size(events)) {
        struct notice notice =
            stripe_read_event(json_array_get(events, page->next++), &request->arena);
        if (notice_returns_money(&notice))
            return await_notice_record(request, PROVIDER_STRIPE, &notice, page_record_next);
    }
    return page_end(request, page);
}

static void page_on_fetched(const struct fetch_result *fetched, void *context)
{
    struct request *request = context;
    struct arena *arena = &request->arena;
    if (fetched->status != 200 || !json_is_array(json_object_get(fetched->body, "data"))) {
        /* Begin again, since the event that marks our place may have left the list. */
        g_clear_pointer(&sweep.after, g_free);
        request_fail(request, PROBLEM_provider_failed, stripe_failure_cause(fetched, arena));
        return;
    }
    struct events_page *page = request->state = ARENA_NEW(arena, struct events_page, 1);
    *page = (struct events_page){ json_keep(arena, json_incref(fetched->body)) };
    page_record_next(request, NULL);
}

static struct next sweep_run(struct request *request)
{
    if (!sweep.after)
        sweep.began_ms = clock_wall_ms();
    g_autofree char *query = stripe_refunds_query(sweep.since_ms, sweep.after);
    stripe_call(arena_printf(&request->arena, "events?%s", query), NULL, page_on_fetched, request);
    return request_wait(request);
}

struct job stripe_refunds_job = { "stripe_refunds", SWEEP_EVERY_MS, sweep_run };
