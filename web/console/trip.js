// One trip: its facts, its timeline, its trail, and what an operator can do to it.
import { at, get, post } from "../shared/api.js";
import { line, markEnds } from "../shared/chart.js";
import { button, h, live } from "../shared/dom.js";
import { distance, price, span, when, words } from "../shared/format.js";
import { REASON, ask } from "../shared/forms.js";
import { fareStanding, markPaid } from "../shared/paid.js";
import { actions, badge, billTable, card, facts, orderText, row, vehicleText } from "../shared/parts.js";
import { driverView } from "./drivers.js";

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

/** @param {string} id */
async function load(id) {
    const path = at`/v1/trips/${id}`;
    const [trip, { events }] = await Promise.all([get(path), get(`${path}/events`)]);
    const hasStarted = events.some((/** @type {Json} */ event) => event.status === "in_progress");
    const hasEnded = ["completed", "canceled"].includes(trip.status);
    const [trail, receipt] = await Promise.all([
        hasStarted && get(`${path}/trail`).catch(() => null),
        hasEnded && get(`${path}/receipt`),
    ]);
    return { trip, events, trail, receipt };
}

/** @param {Json} event */
function step(event) {
    const { match } = event;
    return h(
        "li",
        row(h("strong", words(event.status)), h("small", when(event.at, "medium"))),
        h("small", `By the ${event.actor} `, h("bdi", event.actor_id)),
        event.reason && h("q", event.reason),
        match &&
            h("small", `${REASONS[match.reason]}: ${span(match.pickup_eta_s)} away, of ${match.candidates} considered.`)
    );
}

/** @param {Json} trip @param {() => void} refresh */
function controls(trip, refresh) {
    /**
     * @param {string} label
     * @param {string} action
     * @param {() => Promise<import("../shared/forms.js").Field[]>} [more]
     */
    const control = (label, action, more = async () => []) =>
        button(label, async () => {
            await ask(label, [...(await more()), REASON], label, (values) =>
                post(at`/v1/trips/${trip.id}/${action}`, values)
            );
            refresh();
        });
    async function nearest() {
        const { drivers } = await get("/v1/nearby", { ...trip.pickup, radius_m: 50000, limit: 30 });
        const choices = drivers.map((/** @type {Json} */ driver) => [
            driver.id,
            `${driver.id}, ${distance(driver.distance_m)} away`,
        ]);
        return [{ name: "driver_id", label: "Driver", choices: choices.length ? choices : undefined }];
    }
    const is = (/** @type {string[]} */ ...statuses) => statuses.includes(trip.status);
    return actions(
        is("searching") && control("Assign a driver", "assign", nearest),
        is("accepted", "arrived") && control("Take from the driver", "unassign"),
        is("in_progress") && control("Force an end", "complete"),
        !is("completed", "canceled", "expired") && control("Cancel the trip", "cancel")
    );
}

/** @param {AbortSignal} signal @param {string} id */
const payment = (signal, id) =>
    fareStanding(signal, id, (refresh) =>
        row(
            h("p.quiet", "Not paid."),
            button("Mark paid", () => markPaid({ trip_id: id }).then(refresh))
        )
    );

/** @param {string} id @returns {import("../shared/shell.js").View} */
export const tripView = (id) => (shell, signal) => {
    const sheet = shell.chart.sheet(signal);
    shell.chart.returnOn(signal);
    /** @type {Content} */
    let standing;
    return live(
        signal,
        1500,
        () => load(id),
        ({ trip, events, trail, receipt }, refresh) => {
            if (sheet.getLayers().length === 0) shell.chart.frame([trip.pickup, trip.dropoff]);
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
                        ["Rider", trip.rider_id],
                        [
                            "Driver",
                            trip.driver_id &&
                                button(trip.driver_id, () => shell.show(driverView(trip.driver_id)), "link"),
                        ],
                        ["Car", trip.vehicle && vehicleText(trip.vehicle)],
                        ["Booked for", trip.pickup_at && when(trip.pickup_at)],
                        ["Fare", price(trip.fare)],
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
                standing && [h("h2", "Receipt"), card(billTable(receipt), standing)],
            ];
        }
    );
};
