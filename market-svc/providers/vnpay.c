/* Builds the address of VNPay's payment page, and learns how the payment ended from the IPN or,
 * failing that, from an inquiry. */
#include "providers/vnpay.h"

#include "base/clock.h"
#include "core/vnpay_protocol.h"
#include "io/outbound/fetch.h"
#include "providers/notices.h"
#include "providers/settings.h"

static struct vnpay_account account(void)
{
    return (struct vnpay_account){ payment_settings.vnpay_terminal, payment_settings.vnpay_secret };
}

static bool vnpay_is_configured(void)
{
    return payment_settings.vnpay_secret != NULL;
}

static struct next vnpay_await_page(struct request *request, const struct charge *charge,
                                    page_step then)
{
    const char *base = payment_settings.public_url;
    const char *return_url = arena_printf(&request->arena, "%s%sv1/payments/vnpay/return", base,
                                          g_str_has_suffix(base, "/") ? "" : "/");
    const char *address = http_header(&request->http, HEADER_REAL_IP);
    struct vnpay_account own = account();
    g_autofree char *query =
        vnpay_page_query(&own, charge, return_url,
                         address && g_hostname_is_ip_address(address) ? address : "127.0.0.1");
    const char *url = arena_printf(&request->arena, "%s?%s", payment_settings.vnpay_url, query);
    return then(request, &(struct payment_page){ url });
}

struct call {
    struct request *request;
    const struct charge *charge;
    notice_step then;
};

static void inquiry_on_fetched(const struct fetch_result *fetched, void *context)
{
    const struct call *call = context;
    struct arena *arena = &call->request->arena;
    struct vnpay_account own = account();
    struct notice notice =
        vnpay_read_answer(&own, call->charge, fetched->body, clock_wall_ms(), arena);
    if (notice.kind == NOTICE_FORGED)
        call->request->cause =
            fetched->fault
                ?: arena_printf(arena, "VNPay answered %d with code %s and no signed result",
                                fetched->status,
                                json_get_text(fetched->body, "vnp_ResponseCode") ?: "?");
    call->then(call->request, &notice);
}

static struct next vnpay_await_notice(struct request *request, const struct charge *charge,
                                      notice_step then)
{
    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request, charge, then };
    struct vnpay_account own = account();
    const char *id = arena_printf(&request->arena, "%08x%08x", g_random_int(), g_random_int());
    json_auto_t *body = vnpay_inquiry(&own, charge, id, clock_wall_ms());
    g_autofree char *usual_url = vnpay_api_url(payment_settings.vnpay_url);
    fetch_start(&(struct fetch){ "POST", payment_settings.vnpay_api_url ?: usual_url, body,
                                 .timeout_ms = PROVIDER_TIMEOUT_MS, .is_distant = true },
                inquiry_on_fetched, call);
    return request_wait(request);
}

/* VNPay cannot end a page early, and an open page keeps the payer from using another provider,
 * so its life is short. */
const struct provider vnpay_provider = {
    { "^" VNPAY_CURRENCY "$", NULL, VNPAY_AMOUNT_MIN, VNPAY_AMOUNT_MAX, .page_s = 15 * 60 },
    vnpay_is_configured,
    vnpay_await_page,
    vnpay_await_notice,
};

static struct notice request_notice(struct request *request)
{
    const char *mark = strchr(request->http.head->str, '?');
    struct vnpay_account own = account();
    return mark && vnpay_is_configured() ? vnpay_read_callback(&own, mark + 1, &request->arena)
                                         : (struct notice){ NOTICE_FORGED };
}

/* Answers with VNPay's code for a verdict. VNPay sends the IPN again unless the code is 00 or
 * 02. */
static struct next ipn_reply(struct request *request, const char *verdict)
{
    static const struct answer {
        const char *verdict, *code, *message;
    } answers[] = {
        { "forged", "97", "Invalid signature" },    { "unknown", "01", "Order not found" },
        { "wrong_amount", "04", "Invalid amount" }, { "repeated", "02", "Order already confirmed" },
        { "error", "99", "Unknown error" },         { NULL, "00", "Confirm Success" },
    };
    const struct answer *answer = answers;
    while (answer->verdict && strcmp(answer->verdict, verdict) != 0)
        answer++;
    return reply_json(request, 200,
                      json_pack("{s:s, s:s}", "RspCode", answer->code, "Message", answer->message));
}

static struct next ipn_on_failure(struct request *request, enum problem problem)
{
    return ipn_reply(request, "error");
}

struct next vnpay_ipn(struct request *request, const void *input)
{
    struct notice notice = request_notice(request);
    if (notice.kind == NOTICE_FORGED)
        request->cause = "the signature is wrong";
    if (notice.kind == NOTICE_FORGED || notice.kind == NOTICE_IRRELEVANT)
        return ipn_reply(request, notice.kind == NOTICE_FORGED ? "forged" : "error");
    request->on_failure = ipn_on_failure;
    return await_notice_record(request, PROVIDER_VNPAY, &notice, ipn_reply);
}

struct next vnpay_return(struct request *request, const void *input)
{
    struct notice notice = request_notice(request);
    if (!notice.id)
        return reply_problem(request, PROBLEM_bad_signature, NULL);
    request_add_header(request, "Location", payment_return_url(request, notice.id));
    return reply_with(request, &(struct reply){ .status = 303, .body = "" });
}
