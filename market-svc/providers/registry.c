/* Lists the payment providers. A new one also needs its name in core/notice.h and provider.c. */
#include "providers/registry.h"

#include "api/domain/market_limits.h"
#include "providers/stripe.h"
#include "providers/vnpay.h"

/* Cash, or any other money that an operator or a driver confirms by hand, in any currency. */
static const struct provider manual_provider = { { ".", .page_s = PAYMENT_ATTEMPT_MAX_S } };

const struct provider *const providers[] = {
    [PROVIDER_MANUAL] = &manual_provider,
    [PROVIDER_VNPAY] = &vnpay_provider,
    [PROVIDER_STRIPE] = &stripe_provider,
};
