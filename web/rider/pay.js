// Paying for an order or a trip.
import { get, post } from "../shared/api.js";
import { button, h, set, toast } from "../shared/dom.js";
import { ask } from "../shared/forms.js";
import { paymentStanding } from "../shared/paid.js";

/** @typedef {import("../shared/paid.js").Subject} Subject */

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
        await ask("Pay", [{ name: "provider", label: "By", choices }], "Go on", pay);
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
 * Invites a payment only while none has settled the matter and none is under way.
 * @param {AbortSignal} signal
 * @param {Subject} subject
 */
export const paying = (signal, subject) =>
    paymentStanding(signal, subject, (refresh, underWay) =>
        underWay ? underWayNotice(underWay) : payButton(subject, refresh)
    );
