// Lets a rider pay for an order or a trip.
import { get, post } from "../shared/api/client.js";
import { paymentStatus } from "../shared/trips/payment-status.js";
import { button, h, set, toast } from "../shared/ui/dom.js";
import { formDialog } from "../shared/ui/forms.js";

/** @typedef {import("../shared/trips/payment-status.js").Subject} Subject */

/** @type {[string, string][]} */
const PROVIDERS = [
    ["manual", "Cash"],
    ["stripe", "Card, through Stripe"],
    ["vnpay", "VNPay"],
];

/** @param {string | null} url */
const isWebPage = (url) => /^https?:/.test(url || "");

/** @param {Subject} subject @param {() => Promise<void>} refresh */
function payButton(subject, refresh) {
    async function pay(/** @type {Json} */ values) {
        const { url } = await post("/v1/payments", { ...subject, ...values });
        if (isWebPage(url)) location.assign(url);
        else toast(`Hand the money to ${subject.trip_id ? "your driver" : "the operator"}, who will mark it paid.`);
    }
    return button("Pay", async () => {
        const { providers } = await get("/v1/payments/providers");
        const choices = PROVIDERS.filter(([name]) => providers.includes(name));
        await formDialog("Pay", [{ name: "provider", label: "By", choices }], "Go on", pay);
        await refresh();
    });
}

/** @param {Json} payment */
function underWayNotice({ reason, url }) {
    const next =
        reason === "under_review"
            ? "The provider has the money, and is checking it."
            : isWebPage(url) && set(h("a", "Go back to its page"), { href: url });
    return set(h("p.notice", "A payment is under way. ", next), { role: "status" });
}

/**
 * Shows how a payment stands, with a Pay button only while nothing has been settled and no payment is under way.
 * @param {AbortSignal} signal
 * @param {Subject} subject
 */
export const paymentPrompt = (signal, subject) =>
    paymentStatus(signal, subject, (refresh, underWay) =>
        underWay ? underWayNotice(underWay) : payButton(subject, refresh)
    );
