// Whether a fare has been paid, and the taking of cash.
import { at, get, post } from "./api.js";
import { h, live } from "./dom.js";

/** @param {{order_id?: string, trip_id?: string}} subject */
export async function markPaid(subject) {
    const payment = await post("/v1/payments", subject);
    await post(at`/v1/payments/${payment.id}/confirm`);
}

/**
 * It is read apart from its trip, so that a receipt does not wait for market-svc.
 * @param {AbortSignal} signal
 * @param {string} tripId
 * @param {(refresh: () => Promise<void>) => Content} unpaid
 */
export function fareStanding(signal, tripId, unpaid) {
    return live(
        signal,
        3000,
        () => get("/v1/payments", { trip_id: tripId, status: "paid" }),
        ({ payments }, refresh) => (payments.length ? h("p.quiet", "Paid.") : unpaid(refresh))
    );
}
