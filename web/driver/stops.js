// A driver's stops, the steps that are taken at each, and the fare at the end.
import { at, post } from "../shared/api.js";
import { button, failure, h, keyed, live, set, toast } from "../shared/dom.js";
import { money, price, when } from "../shared/format.js";
import { REASON, ask } from "../shared/forms.js";
import { paymentStanding, pendingFareNotice, readReceipt, settleByHand } from "../shared/paid.js";
import { actions, card, facts, orderText, phoneLink, riderName, row } from "../shared/parts.js";
import { ratingBox } from "../shared/rating.js";
import { sosButton } from "../shared/sos.js";
import { dropOffTime, forgetDropOff } from "./drop-off.js";
import { catchUp, currentPosition, shift } from "./shift.js";

/** How long a step waits for the position to be reported. The fare is settled at `complete`, which waits longer. */
const CATCH_UP_MS = 3000;
const METER_CATCH_UP_MS = 15000;

export const outcomes = {
    /**
     * The trip that was completed last, until the driver has done with it.
     * @type {Json}
     */
    finished: null,
    /**
     * The last step that the car's position contradicted.
     * @type {{id: string, version: number, message: string} | null}
     */
    misplaced: null,
};

/** A driver is never stranded by fixes that cannot be sent, but it is they who choose to go on without them. */
const completeAnyway = () =>
    ask("Part of the way has not been sent yet, so the fare may be wrong.", [], "Complete anyway", () => true);

/**
 * Sends the fixes that a step is judged by. Gives what the step must say besides, or nothing if it is called off.
 * @param {Json} trip
 * @param {string} action
 */
async function prepareStep({ id, product }, action) {
    if (action !== "complete") return catchUp(CATCH_UP_MS).then(() => ({}));
    const isRide = product !== "delivery";
    const [isSent, time] = await Promise.all([catchUp(METER_CATCH_UP_MS), isRide ? dropOffTime(id) : undefined]);
    if (isRide && !time) return undefined;
    return (isSent || (await completeAnyway())) && { dropped_off_at: time };
}

/**
 * The step names the version that was shown, so it cannot land on a trip that has moved on.
 * @param {Json} trip
 * @param {string} action
 * @param {Json} [body]
 */
async function takeStep(trip, action, body) {
    const { id, version } = trip;
    const more = await prepareStep(trip, action);
    if (!more) return;
    try {
        const after = await post(at`/v1/trips/${id}/${action}`, { ...body, ...more, version });
        forgetDropOff(id);
        if (after.status === "completed") outcomes.finished = after;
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
                    ? ask("Ask for the four-digit code", [{ name: "code", label: "Code" }], label, (values) =>
                          takeStep(trip, action, values)
                      )
                    : takeStep(trip, action),
            isNext ? "primary" : "plain"
        );
    /** @param {string} label @param {string} action @param {string} question @param {string} answer */
    const giveUp = (label, action, question, answer) =>
        button(label, () => ask(question, [REASON], answer, (values) => takeStep(trip, action, values)));
    const sos = sosButton(trip.id, currentPosition);
    const isDelivery = trip.product === "delivery";
    if (stop.kind !== "pickup") {
        const undeliverable = giveUp("Undeliverable", "undeliverable", "Does nobody take this order?", "End the order");
        const complete = step("Complete", "complete", isDelivery);
        return trip.status === "in_progress" && actions(complete, isDelivery && undeliverable, sos);
    }
    const handBack = giveUp("Hand back", "cancel", "Hand this trip back?", "Hand it back");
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
            ["Fare", price(trip.fare) + (trip.pricing === "metered" ? ", by the meter" : "")],
            ["Phone", phoneLink(trip)],
            ["Order", trip.order && orderText(trip.order)],
            ["Ready at", isPickup && trip.ready_at && when(trip.ready_at)],
            ["Booked for", isPickup && trip.pickup_at && when(trip.pickup_at)],
            ["Note", trip.note],
        ]),
        steps && misplaced && misplaced.id === trip.id && misplaced.version === trip.version && failure(misplaced),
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
    const bill = live(signal, 2000, load, (receipt) => [
        row(h("h3", "Trip completed"), receipt && h("strong.large", money(receipt.total, receipt.currency))),
        receipt ? receipt.note && h("p.quiet", receipt.note) : pendingFareNotice(),
        receipt && receipt.total > 0 && paymentStanding(signal, subject, takeCash),
    ]);
    return keyed(trip.id, card(bill, ratingBox(trip.id, "rider"), actions(button("Done", done, "primary"))));
}
