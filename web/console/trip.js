// One trip: its facts, its timeline, its trail, and what an operator can do to it.
import { at, call, get, post } from "../shared/api.js";
import { line, markEnds } from "../shared/chart.js";
import { now } from "../shared/clock.js";
import { button, h, live } from "../shared/dom.js";
import { distance, span, when, words } from "../shared/format.js";
import { REASON, ask } from "../shared/forms.js";
import { paymentStanding, pendingFareNotice, readReceipt, settleByHand } from "../shared/paid.js";
import {
    actions,
    badge,
    billTable,
    card,
    facts,
    fareText,
    hasEnded,
    orderText,
    phoneLink,
    riderName,
    row,
    vehicleText,
} from "../shared/parts.js";
import { driverView } from "./drivers.js";
import { PARTIAL } from "./fleet.js";

/** @typedef {import("../shared/forms.js").Field} Field */

/** @type {Record<string, string>} */
const REASONS = {
    nearest: "The soonest car",
    best_overall: "Best overall, as a sooner car did more good elsewhere",
    nearest_left: "The soonest that no earlier rider had taken",
    on_the_way: "It fitted among the car's other stops",
    first_to_accept: "The first to accept",
    queue: "At the head of the queue",
    bid: "The rider took this bid",
};

/**
 * The steps that a status alone does not explain.
 * @type {Record<string, string>}
 */
const STEP_NAMES = { settle: "Fare settled", no_show: "Canceled: no-show", undeliverable: "Canceled: undeliverable" };

/** @type {Field} */
const MINUTES_AGO = { name: "minutesAgo", label: "Minutes since the drop-off", type: "number", optional: true };
/** @type {Field} */
const AS_QUOTED = { name: "as_quoted", label: "Bill the quote, whatever the GPS says", type: "checkbox" };

/** @param {string} id */
async function load(id) {
    const path = at`/v1/trips/${id}`;
    const [trip, { events }] = await Promise.all([get(path), get(`${path}/events`)]);
    const hasStarted = events.some((/** @type {Json} */ event) => event.status === "in_progress");
    const hasReceipt = ["completed", "canceled"].includes(trip.status);
    const [trail, receipt] = await Promise.all([
        // The rest of the trip does not wait for a trail that cannot be read.
        hasStarted && call("GET", `${path}/trail`, undefined, { patienceMs: 0 }).catch(() => null),
        hasReceipt && readReceipt(id),
    ]);
    return { trip, events, trail, receipt };
}

/** @param {Json} event */
function step(event) {
    const { match } = event;
    return h(
        "li",
        row(h("strong", STEP_NAMES[event.action] || words(event.status)), h("small", when(event.at, "medium"))),
        h("small", `By the ${event.actor} `, h("bdi", event.actor_id)),
        event.reason && h("q", event.reason),
        match &&
            h("small", `${REASONS[match.reason]}: ${span(match.pickup_eta_s)} away, of ${match.candidates} considered.`)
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
     * Each step names the trip as it was shown, so it cannot land on what has happened since.
     * @param {string} label
     * @param {string} action
     * @param {() => Field[] | Promise<Field[]>} [more]
     */
    const control = (label, action, more = () => []) =>
        button(label, async () => {
            const openedAt = now();
            const shown = { version: trip.version, driver_id: action === "unassign" ? trip.driver_id : undefined };
            await ask(label, [...(await more()), REASON], label, ({ minutesAgo, ...values }) => {
                const dropped_off_at = minutesAgo > 0 ? new Date(openedAt - minutesAgo * 60000) : undefined;
                return post(at`/v1/trips/${trip.id}/${action}`, { ...shown, ...values, dropped_off_at });
            });
            refresh();
        });
    const is = (/** @type {string[]} */ ...statuses) => statuses.includes(trip.status);
    return actions(
        is("searching") && control("Assign a driver", "assign", () => driverChoice(trip)),
        is("accepted") && control("Mark arrived", "arrive"),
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
        ask("Write this fare off? It will not be owed, or count as earned.", [], "Write it off", () =>
            settleByHand(subject, "write-off")
        );
    return paymentStanding(signal, subject, (refresh, underWay) =>
        row(
            h("p.quiet", underWay ? "A payment is under way." : "Not paid."),
            button("Write off", () => writeOff().then(refresh)),
            button("Mark paid", () => settleByHand(subject, "confirm").then(refresh))
        )
    );
}

/** @param {string} id @param {Point} [spot] to keep in view too @returns {import("../shared/shell.js").View} */
export const tripView = (id, spot) => (shell, signal) => {
    const sheet = shell.chart.sheet(signal);
    shell.chart.returnOn(signal);
    /** @type {Content} */
    let standing;
    return live(
        signal,
        1500,
        () => load(id),
        ({ trip, events, trail, receipt }, refresh) => {
            if (sheet.getLayers().length === 0) shell.chart.frame([trip.pickup, trip.dropoff, spot].filter(Boolean));
            markEnds(sheet.clearLayers(), trip);
            if (trail && trail.geometry && trail.geometry.type === "LineString") {
                line(
                    trail.geometry.coordinates.map((/** @type {number[]} */ [lon, lat]) => ({ lat, lon })),
                    true
                ).addTo(sheet);
            }
            if (receipt && receipt.total > 0 && !standing) standing = payment(signal, id);
            return [
                row(h("h2", trip.product === "ride" ? "Ride" : words(trip.product)), badge(trip.status)),
                card(
                    facts([
                        [trip.passenger ? "Passenger" : "Rider", riderName(trip)],
                        ["Phone", phoneLink(trip)],
                        [
                            "Driver",
                            trip.driver_id &&
                                button(trip.driver_id, () => shell.show(driverView(trip.driver_id)), "link"),
                        ],
                        ["Car", trip.vehicle && vehicleText(trip.vehicle)],
                        ["Booked for", trip.pickup_at && when(trip.pickup_at)],
                        ["Fare", fareText(trip)],
                        ["Estimate", `${distance(trip.distance_m)}, ${span(trip.duration_s)}`],
                        ["Driven", trail && trail.properties.distance_m && distance(trail.properties.distance_m)],
                        ["Order", trip.order && orderText(trip.order)],
                        ["Code", trip.code],
                        ["Note", trip.note],
                        ["Id", h("code", trip.id)],
                    ])
                ),
                controls(trip, refresh),
                h("h2", "Timeline"),
                h("ol.timeline", events.map(step)),
                receipt === null && [h("h2", "Receipt"), pendingFareNotice()],
                receipt && (standing || receipt.note) && [h("h2", "Receipt"), card(billTable(receipt), standing)],
            ];
        }
    );
};
