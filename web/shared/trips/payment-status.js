// Reads a trip's receipt, shows whether a fare or an order has been paid, and records cash.
import { PAGE_LIMIT_MAX } from "/shared/constants.js";
import { get, post, urlPath } from "../api/client.js";
import { hasPassed } from "../api/clock.js";
import { h, liveElement, set } from "../ui/dom.js";
import { money } from "../ui/format.js";

/** @typedef {{order_id?: string, trip_id?: string}} Subject */

/** @type {Record<string, string>} */
const SETTLED = { paid: "Paid.", refunded: "Refunded. Nothing is owed.", written_off: "Written off. Nothing is owed." };

/** @param {Subject} subject @param {"confirm" | "write-off"} action */
export async function settleByHand(subject, action) {
    const payment = await post("/v1/payments", subject);
    await post(urlPath`/v1/payments/${payment.id}/${action}`);
}

/**
 * Reads a trip's receipt, or returns null while its fare is pending.
 * @param {string} tripId
 */
export const readReceipt = (tripId) =>
    get(urlPath`/v1/trips/${tripId}/receipt`).catch((error) => {
        if (error.code === "fare_pending") return null;
        throw error;
    });

export const pendingFareNotice = () =>
    set(h("p.notice", "The fare is being worked out. It will appear here."), { role: "status" });

/**
 * Whether this payment settled its order or trip. One whose money bought nothing has a `reason`, and did not.
 * @param {Json} payment
 */
const isSettlement = (payment) => payment.status in SETTLED && !payment.reason;

/**
 * Whether a provider has the money, or has a page open that could take it.
 * @param {Json} payment
 */
const isUnderWay = ({ status, reason, url, expires_at }) =>
    status === "pending" && (reason === "under_review" || (Boolean(url) && !hasPassed(expires_at)));

/** @param {Json} payment */
function settledText({ status, refunded_amount, currency }) {
    const isPartlyRefunded = status === "paid" && refunded_amount > 0;
    return SETTLED[status] + (isPartlyRefunded ? ` ${money(refunded_amount, currency)} has been refunded.` : "");
}

/**
 * Shows how an order or a trip was settled, or else what `unpaid` draws. It loads separately from the trip, so that a
 * receipt need not wait for market-svc.
 * @param {AbortSignal} signal
 * @param {Subject} subject
 * @param {(refresh: () => Promise<void>, underWay: Json) => Content} unpaid is given any payment that is under way
 */
export function paymentStatus(signal, subject, unpaid) {
    async function load() {
        // A suspended rider may not list their payments, but may still pay.
        const { payments } = await get("/v1/payments", { ...subject, limit: PAGE_LIMIT_MAX }).catch((error) =>
            error.code === "suspended" ? { payments: [] } : Promise.reject(error)
        );
        return { settlement: payments.find(isSettlement), underWay: payments.find(isUnderWay) };
    }
    return liveElement(signal, 3000, load, ({ settlement, underWay }, refresh) =>
        settlement ? h("p.quiet", settledText(settlement)) : unpaid(refresh, underWay)
    );
}
