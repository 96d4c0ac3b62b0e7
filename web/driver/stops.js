// Shows a driver's stops, the buttons for the steps at each, and the fare at the end.
import { post, urlPath } from "../shared/api/client.js";
import { placeElement } from "../shared/map/addresses.js";
import { paymentStatus, pendingFareNotice, readReceipt, settleByHand } from "../shared/trips/payment-status.js";
import { ratingBox } from "../shared/trips/rating.js";
import { sosButton } from "../shared/trips/sos.js";
import { button, errorNotice, h, keyed, liveElement, set, toast } from "../shared/ui/dom.js";
import { money, price, timeText } from "../shared/ui/format.js";
import { REASON, formDialog } from "../shared/ui/forms.js";
import { actions, card, facts, orderText, phoneLink, riderName, row } from "../shared/ui/widgets.js";
import { dropOffTime, forgetDropOff } from "./drop-off.js";
import { currentPosition, flushFixes, shift } from "./shift.js";

/** How long a step waits for the position to be reported. The fare is settled at `complete`, which waits longer. */
const FLUSH_MS = 3000;
const METER_FLUSH_MS = 15000;

export const outcomes = {
    /**
     * The trip that was completed last, until the driver dismisses it.
     * @type {Json}
     */
    finished: null,
    /** The id of the next trip that was waiting behind it, if there was one. */
    nextId: "",
    /**
     * The last step that was refused because the car was in the wrong place.
     * @type {{id: string, version: number, message: string} | null}
     */
    misplaced: null,
};

/**
 * Fixes that cannot be sent must not keep a driver from ending the trip, but the driver has to choose to go without
 * them.
 */
const completeAnyway = () =>
    formDialog("Part of the way has not been sent yet, so the fare may be wrong.", [], "Complete anyway", () => true);

/**
 * Sends the fixes by which the server will judge a step. Returns further members for the step's body, or nothing if the
 * driver has called it off.
 * @param {Json} trip
 * @param {string} action
 */
async function prepareStep({ id, product }, action) {
    if (action !== "complete") return flushFixes(FLUSH_MS).then(() => ({}));
    const isRide = product !== "delivery";
    const [isSent, time] = await Promise.all([flushFixes(METER_FLUSH_MS), isRide ? dropOffTime(id) : undefined]);
    if (isRide && !time) return undefined;
    return (isSent || (await completeAnyway())) && { dropped_off_at: time };
}

/**
 * Sends a step with the trip's version as shown, so that it is refused if the trip has changed since.
 * @param {Json} trip
 * @param {string} action
 * @param {Json} [body]
 */
async function takeStep(trip, action, body) {
    const { id, version } = trip;
    const more = await prepareStep(trip, action);
    if (!more) return;
    const next = trip.product === "ride" && shift.state.trips.find((/** @type {Json} */ other) => other.id !== id);
    try {
        const after = await post(urlPath`/v1/trips/${id}/${action}`, { ...body, ...more, version });
        forgetDropOff(id);
        if (after.status === "completed") Object.assign(outcomes, { finished: after, nextId: next ? next.id : "" });
        if (action === "undeliverable") toast("The order has been ended as undeliverable.");
    } catch (/** @type {Json} */ error) {
        if (error.isFinal) forgetDropOff(id);
        if (!["not_at_pickup", "not_at_dropoff"].includes(error.code)) throw error;
        outcomes.misplaced = { id, version, message: error.message };
    }
    shift.dispatchEvent(new Event("change"));
}

/** @param {Json} stop @param {Json} trip @param {boolean} isNext */
function stopActions(stop, trip, isNext) {
    /** @param {string} label @param {string} action @param {boolean} needsCode */
    const step = (label, action, needsCode) =>
        button(
            label,
            () =>
                needsCode
                    ? formDialog("Ask for the four-digit code", [{ name: "code", label: "Code" }], label, (values) =>
                          takeStep(trip, action, values)
                      )
                    : takeStep(trip, action),
            isNext ? "primary" : "plain"
        );
    /** @param {string} label @param {string} action @param {string} question @param {string} answer */
    const giveUp = (label, action, question, answer) =>
        button(label, () => formDialog(question, [REASON], answer, (values) => takeStep(trip, action, values)));
    const sos = sosButton(trip.id, currentPosition);
    const isDelivery = trip.product === "delivery";
    if (stop.kind !== "pickup") {
        const undeliverable = giveUp("Undeliverable", "undeliverable", "Does nobody take this order?", "End the order");
        const complete = step("Complete", "complete", isDelivery);
        return trip.status === "in_progress" && actions(complete, isDelivery && undeliverable, sos);
    }
    const handBack = giveUp("Hand back", "cancel", "Hand this trip back?", "Hand it back");
    if (trip.isWaiting) return [h("p.quiet", "Your next trip. Complete the present ride first."), actions(handBack)];
    return trip.status === "accepted"
        ? actions(step("I have arrived", "arrive", false), handBack, sos)
        : actions(
              step("Start", "start", trip.pin),
              button("No-show", () => takeStep(trip, "no-show")),
              handBack,
              sos
          );
}

/** @param {Json} stop @param {number} index @param {Json} trip */
export function stopCard(stop, index, trip) {
    const isPickup = stop.kind === "pickup";
    const whom = isPickup && trip.order ? trip.order.merchant_id : riderName(trip);
    const navigate = set(h("a", "Navigate"), { href: `geo:${Number(stop.lat)},${Number(stop.lon)}` });
    const steps = stopActions(stop, trip, index === 0);
    const { misplaced } = outcomes;
    const element = card(
        row(h("h3", `${index + 1}. ${isPickup ? "Pick up" : "Drop off"} `, h("bdi", whom)), navigate),
        facts([
            ["At", placeElement(stop)],
            ["Fare", price(trip.fare) + (trip.pricing === "metered" ? ", by the meter" : "")],
            ["Phone", phoneLink(trip)],
            ["Order", trip.order && orderText(trip.order)],
            ["Ready at", isPickup && trip.ready_at && timeText(trip.ready_at)],
            ["Booked for", isPickup && trip.pickup_at && timeText(trip.pickup_at)],
            ["Note", trip.note],
        ]),
        steps && misplaced && misplaced.id === trip.id && misplaced.version === trip.version && errorNotice(misplaced),
        trip.isHeldUp && h("p.notice", "The trip is still open. Press Complete until it has gone through."),
        steps
    );
    return keyed(trip.id, element);
}

/** @param {AbortSignal} signal @param {Json} trip @param {() => void} done */
export function finishedCard(signal, trip, done) {
    const subject = { trip_id: trip.id };
    const takeCash = (/** @type {() => Promise<void>} */ refresh) =>
        row(
            h("p.quiet", "Not paid yet."),
            button("Cash received", () => settleByHand(subject, "confirm").then(refresh))
        );
    /** @type {Json} */
    let settled = null;
    const load = async () => (settled = settled || (await readReceipt(trip.id)));
    const bill = liveElement(signal, 2000, load, (receipt) => [
        row(h("h3", "Trip completed"), receipt && h("strong.large", money(receipt.total, receipt.currency))),
        receipt ? receipt.note && h("p.quiet", receipt.note) : pendingFareNotice(),
        receipt && receipt.total > 0 && paymentStatus(signal, subject, takeCash),
    ]);
    return keyed(trip.id, card(bill, ratingBox(trip.id, "rider"), actions(button("Done", done, "primary"))));
}
