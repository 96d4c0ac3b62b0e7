/* Hands a notice to sql/functions/market/providers, and counts and logs the verdict. */
#include "providers/notices.h"

#include "api/metrics.h"
#include "base/log.h"
#include "writes/write.h"

struct recording {
    const char *provider, *payment_id;
    verdict_step then;
    void *state; /* the caller's own request state */
};

static struct next notice_on_recorded(struct request *request, const struct row *row)
{
    static struct metric callbacks = { "flagfall_payment_callbacks_total", METRIC_COUNTER,
                                       "Genuine callbacks of payment providers, by verdict." };
    const struct recording *recording = request->state;
    const char *verdict = json_string_value(row_json(request, row));
    series_add(metric_series(&callbacks, "provider", recording->provider, "verdict", verdict), 1);
    log_info("payment_callback", "request_id", request->id, "provider", recording->provider,
             "payment_id", recording->payment_id, "verdict", verdict);
    write_notes_apply(request, row);
    request->state = recording->state;
    return recording->then(request, verdict);
}

/* The request is urgent because money has changed hands, so it must not queue behind a crowd of
 * buyers. */
struct next await_notice_record(struct request *request, enum provider_name provider,
                                const struct notice *notice, verdict_step then)
{
    struct recording *recording = ARENA_NEW(&request->arena, struct recording, 1);
    *recording = (struct recording){ provider_names[provider], notice->id, then, request->state };
    request->state = recording;
    request->urgent = true;
    json_t *command = json_pack(
        "{s:s, s:s, s:b, s:b, s:b, s:s, s:I, s:s, s:s?}", "provider", recording->provider, "id",
        notice->id, "succeeded", notice->kind == NOTICE_SUCCEEDED, "under_review",
        notice->kind == NOTICE_UNDER_REVIEW, "is_dispute", notice->kind == NOTICE_DISPUTE_LOST,
        "reference", notice->reference, "amount", (json_int_t)notice->amount, "currency",
        notice->currency, "page_id", notice->page_id);
    return await_pg(request,
                    notice_returns_money(notice) ? "market.refund_notice_record"
                                                 : "market.payment_notice_record",
                    command, notice_on_recorded);
}
