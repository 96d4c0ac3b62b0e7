// Shows an operator one trip: its facts, its timeline, its trail, and what an operator can do to it.
import { call, get, post, urlPath } from "../shared/api/client.js";
import { now } from "../shared/api/clock.js";
import { endFacts } from "../shared/map/addresses.js";
import { fitToTrip, markEnds, markTrail } from "../shared/map/routes.js";
import { paymentStatus, pendingFareNotice, readReceipt, settleByHand } from "../shared/trips/payment-status.js";
import { button, h, liveElement } from "../shared/ui/dom.js";
import { distance, durationText, humanize, timeText } from "../shared/ui/format.js";
import { REASON, formDialog } from "../shared/ui/forms.js";
import {
    actions,
    badge,
    billTable,
    card,
    entry,
    facts,
    fareText,
    hasEnded,
    isReserved,
    orderText,
    phoneLink,
    riderName,
    row,
    vehicleText,
} from "../shared/ui/widgets.js";
import { driverView } from "./driver.js";
import { PARTIAL } from "./fleet.js";

/** @typedef {import("../shared/ui/forms.js").Field} Field */

/** @type {Record<string, string>} */
const REASONS = {
    nearest: "The soonest car",
    best_overall: "Best overall, as a sooner car did more good elsewhere",
    nearest_left: "The soonest that no earlier rider had taken",
    on_the_way: "It fitted among the car's other stops",
    first_to_accept: "The first to accept",
    queue: "At the head of the queue",
    bid: "The rider took this bid",
    next_trip: "The soonest car, though it had a ride to finish close by",
    booked: "Reserved for this booking",
    waited_longest: "Nearly as near as the soonest car, and had waited longer for a trip",
    likelier_to_accept: "Likelier to accept, as a sooner driver often declines or is slow to answer",
};

/**
 * Names for the steps of the timeline that their resulting status alone would not explain.
 * @type {Record<string, string>}
 */
const STEP_NAMES = {
    reserve: "Driver reserved",
    unreserve: "Reservation ended",
    settle: "Fare settled",
    no_show: "Canceled: no-show",
    undeliverable: "Canceled: undeliverable",
};

/**
 * It is typed and not chosen from the cars nearby, since a reserved driver need not even be online.
 * @type {Field}
 */
const ANY_DRIVER = { name: "driver_id", label: "Driver's id. They need not be online or nearby" };

/** @type {Field} */
const MINUTES_AGO = { name: "minutesAgo", label: "Minutes since the drop-off", type: "number", optional: true };
/** @type {Field} */
const AS_QUOTED = { name: "as_quoted", label: "Bill the quote, whatever the GPS says", type: "checkbox" };

/** @param {string} id */
async function load(id) {
    const path = urlPath`/v1/trips/${id}`;
    const [trip, { events }] = await Promise.all([get(path), get(`${path}/events`)]);
    const hasStarted = events.some((/** @type {Json} */ event) => event.status === "in_progress");
    const hasReceipt = ["completed", "canceled"].includes(trip.status);
    const [trail, receipt] = await Promise.all([
        // The rest of the trip does not wait for a trail that cannot be read.
        hasStarted && call("GET", `${path}/trail`, undefined, { retryForMs: 0 }).catch(() => null),
        hasReceipt && readReceipt(id),
    ]);
    return { trip, events, trail, receipt };
}

/** @param {Json} match */
function matchText({ reason, pickup_eta_s, nearest_eta_s, candidates }) {
    const name = REASONS[reason] || humanize(reason);
    const why = `${name}: ${durationText(pickup_eta_s)} away, of ${candidates} considered.`;
    if (nearest_eta_s >= pickup_eta_s) return why;
    const [soonest, lead] = [nearest_eta_s, pickup_eta_s - nearest_eta_s].map(durationText);
    const when = soonest === durationText(pickup_eta_s) ? "" : `in ${soonest}, `;
    return `${why} The soonest car would have come ${when}${lead} sooner.`;
}

/** @param {Json} event */
function timelineStep(event) {
    const isReservation = ["reserve", "unreserve"].includes(event.action);
    return h(
        "li",
        row(h("strong", STEP_NAMES[event.action] || humanize(event.status)), h("small", timeText(event.at, "medium"))),
        h(
            "small",
            `By the ${event.actor} `,
            h("bdi", event.actor_id),
            isReservation && event.actor !== "driver" && [", for the driver ", h("bdi", event.driver_id)]
        ),
        event.reason && h("q", event.reason),
        event.match && h("small", matchText(event.match))
    );
}

/** @param {Json} trip @returns {Promise<Field[]>} */
async function driverChoice(trip) {
    const { drivers, partial } = await get("/v1/nearby", { ...trip.pickup, radius_m: 50000, limit: 30 });
    const choices = drivers.map((/** @type {Json} */ driver) => [
        driver.id,
        `${driver.id}, ${distance(driver.distance_m)} away`,
    ]);
    const label = partial ? `Driver. ${PARTIAL}` : "Driver";
    return [{ name: "driver_id", label, choices: choices.length ? choices : undefined }];
}

/** @param {Json} trip @param {() => void} refresh */
function controls(trip, refresh) {
    /**
     * A button for one action. It sends the trip's version as shown, so it is refused if the trip has changed since.
     * @param {string} label
     * @param {string} action
     * @param {() => Field[] | Promise<Field[]>} [more]
     */
    const control = (label, action, more = () => []) =>
        button(label, async () => {
            const openedAt = now();
            const shown = { version: trip.version, driver_id: (action === "unassign" && trip.driver_id) || undefined };
            await formDialog(label, [...(await more()), REASON], label, ({ minutesAgo, ...values }) => {
                const dropped_off_at = minutesAgo > 0 ? new Date(openedAt - minutesAgo * 60000) : undefined;
                return post(urlPath`/v1/trips/${trip.id}/${action}`, { ...shown, ...values, dropped_off_at });
            });
            refresh();
        });
    const is = (/** @type {string[]} */ ...statuses) => statuses.includes(trip.status);
    const isReservable = is("scheduled") && trip.product === "ride" && !trip.bidding;
    return actions(
        isReserved(trip)
            ? control("Free the reserved driver", "unassign")
            : isReservable && control("Reserve a driver", "assign", () => [ANY_DRIVER]),
        is("searching") && control("Assign a driver", "assign", () => driverChoice(trip)),
        is("accepted") && !trip.finishing_another_ride && control("Mark arrived", "arrive"),
        is("arrived") && [control("Start the trip", "start"), control("No-show", "no-show")],
        is("accepted", "arrived") && control("Take from the driver", "unassign"),
        is("in_progress") && control("Force an end", "complete", () => [MINUTES_AGO, AS_QUOTED]),
        is("in_progress") && trip.product === "delivery" && control("Undeliverable", "undeliverable"),
        !hasEnded(trip) && control("Cancel the trip", "cancel")
    );
}

/** @param {AbortSignal} signal @param {string} id */
function payment(signal, id) {
    const subject = { trip_id: id };
    const writeOff = () =>
        formDialog("Write this fare off? It will not be owed, or count as earned.", [], "Write it off", () =>
            settleByHand(subject, "write-off")
        );
    return paymentStatus(signal, subject, (refresh, underWay) =>
        row(
            h("p.quiet", underWay ? "A payment is under way." : "Not paid."),
            button("Write off", () => writeOff().then(refresh)),
            button("Mark paid", () => settleByHand(subject, "confirm").then(refresh))
        )
    );
}

/** @param {string} id @param {Point} [spot] to keep in view too @returns {import("../shared/shell.js").View} */
export const tripView = (id, spot) => (shell, signal) => {
    const layer = shell.cityMap.addLayer(signal);
    shell.cityMap.restoreViewOn(signal);
    /** @type {Content} */
    let paymentBox;
    /** @param {string} [driver] */
    const driverLink = (driver) => driver && button(driver, () => shell.show(driverView(driver, tripEntry)), "link");
    return liveElement(
        signal,
        1500,
        () => load(id),
        ({ trip, events, trail, receipt }, refresh) => {
            if (layer.getLayers().length === 0) fitToTrip(shell.cityMap, signal, trip, spot ? [spot] : []);
            markEnds(layer.clearLayers(), trip);
            if (trail) markTrail(layer, trail);
            if (receipt && receipt.total > 0 && !paymentBox) paymentBox = payment(signal, id);
            return [
                row(h("h2", trip.product === "ride" ? "Ride" : humanize(trip.product)), badge(trip.status)),
                trip.finishing_another_ride && h("p.notice", "This trip waits while its driver finishes another ride."),
                card(
                    facts([
                        [trip.passenger ? "Passenger" : "Rider", riderName(trip)],
                        ["Phone", phoneLink(trip)],
                        ["Driver", driverLink(trip.driver_id)],
                        ["Reserved driver", isReserved(trip) && driverLink(trip.reserved_driver_id)],
                        ["Reserved car", isReserved(trip) && vehicleText(trip.reserved_vehicle)],
                        ["Car", trip.vehicle && vehicleText(trip.vehicle)],
                        ...endFacts(trip),
                        ["Booked for", trip.pickup_at && timeText(trip.pickup_at)],
                        ["Pickup expected", trip.pickup_expected_at && timeText(trip.pickup_expected_at)],
                        ["Fare", fareText(trip)],
                        ["Estimate", `${distance(trip.distance_m)}, ${durationText(trip.duration_s)}`],
                        ["Driven", trail && trail.properties.distance_m && distance(trail.properties.distance_m)],
                        ["Order", trip.order && orderText(trip.order)],
                        ["Code", trip.code],
                        ["Note", trip.note],
                        ["Id", h("code", trip.id)],
                    ])
                ),
                controls(trip, refresh),
                h("h2", "Timeline"),
                h("ol.timeline", events.map(timelineStep)),
                receipt === null && [h("h2", "Receipt"), pendingFareNotice()],
                receipt && (paymentBox || receipt.note) && [h("h2", "Receipt"), card(billTable(receipt), paymentBox)],
            ];
        }
    );
};

/**
 * A trip as an entry of a list, which opens its view.
 * @param {import("../shared/shell.js").Shell} shell
 * @param {Json} trip
 */
export function tripEntry(shell, trip) {
    const notes = [timeText(trip.pickup_at || trip.created_at), fareText(trip)];
    const driver = [
        trip.driver_id && [" · ", h("bdi", trip.driver_id)],
        trip.finishing_another_ride && ", finishing another ride",
        isReserved(trip) && [" · ", h("bdi", trip.reserved_driver_id), ", reserved"],
    ];
    return entry(
        trip.id,
        [row(h("strong", h("bdi", riderName(trip))), badge(trip.status)), h("small", notes.join(" · "), driver)],
        () => shell.show(tripView(trip.id))
    );
}
