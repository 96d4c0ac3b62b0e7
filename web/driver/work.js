// Going online, answering offers, and working through the stops.
import { ratingBox, sosButton } from "../shared/aboard.js";
import { at, get, nameOf, post } from "../shared/api.js";
import { line, markEnds, pin } from "../shared/chart.js";
import { button, failure, h, live, set, toast, within } from "../shared/dom.js";
import { distance, money, price, span, when } from "../shared/format.js";
import { REASON, VEHICLE_CLASSES, ask } from "../shared/forms.js";
import { fareStanding, markPaid } from "../shared/paid.js";
import { actions, badge, card, countdown, facts, orderText, row, vehicleText } from "../shared/parts.js";
import { locate, placeByHand, setOnline, shift } from "./shift.js";

/** @typedef {import("../shared/shell.js").Shell} Shell */

/**
 * The trip that was completed last, until the driver has done with it.
 * @type {Json}
 */
let finished = null;

/** @param {Json} offer */
function offerCard(offer) {
    const { currency } = offer.fare;
    /** @param {string} answer @param {Json} [body] */
    const reply = (answer, body) => post(at`/v1/offers/${offer.id}/${answer}`, body);
    const counter = () =>
        ask(
            "Name your price",
            [{ name: "amount", label: "Fare", type: "money", currency, value: offer.bidding.price }],
            "Bid",
            (values) => reply("counter", values)
        );
    const answers =
        "bid" in offer
            ? [
                  h("p", `You have bid ${money(offer.bid, currency)}. The rider is choosing.`),
                  button("Withdraw", () => reply("decline")),
              ]
            : [
                  button("Accept", () => reply("accept"), "primary"),
                  offer.bidding && button("Counter", counter),
                  button("Decline", () => reply("decline")),
              ];
    return set(
        card(
            row(h("strong.large", price(offer.fare)), badge(offer.product), countdown(offer.expires_at)),
            facts([
                ["Pickup", `${distance(offer.pickup_distance_m)} away`],
                ["Booked for", offer.pickup_at && when(offer.pickup_at)],
                ["Trip", `${distance(offer.distance_m)}, ${span(offer.duration_s)}`],
                ["Ready at", offer.ready_at && when(offer.ready_at)],
                ["Seats", offer.product !== "delivery" && offer.needs.seats],
            ]),
            actions(answers)
        ),
        { "data-kind": "offer", role: "alert" }
    );
}

/** @param {Json} stop @param {Json} trip @param {boolean} isNext */
function stopActions(stop, trip, isNext) {
    /** @param {string} action @param {Json} [body] */
    async function act(action, body) {
        const after = await post(at`/v1/trips/${trip.id}/${action}`, body);
        if (after.status === "completed") finished = after;
        shift.dispatchEvent(new Event("change"));
    }
    /** @param {string} label @param {string} action @param {boolean} needsCode */
    const step = (label, action, needsCode) =>
        button(
            label,
            () =>
                needsCode
                    ? ask("Ask for the four-digit code", [{ name: "code", label: "Code" }], label, (values) =>
                          act(action, values)
                      )
                    : act(action),
            isNext ? "primary" : "plain"
        );
    const sos = sosButton(trip.id, () => shift.position);
    if (stop.kind !== "pickup")
        return trip.status === "in_progress" && actions(step("Complete", "complete", trip.product === "delivery"), sos);
    const handBack = button("Hand back", () =>
        ask("Hand this trip back?", [REASON], "Hand it back", (values) => act("cancel", values))
    );
    return trip.status === "accepted"
        ? actions(step("I have arrived", "arrive", false), handBack, sos)
        : actions(
              step("Start", "start", trip.pin),
              button("No-show", () => act("no-show")),
              handBack,
              sos
          );
}

/** @param {Json} stop @param {number} index @param {Json} trip */
function stopCard(stop, index, trip) {
    const isPickup = stop.kind === "pickup";
    const whom = isPickup && trip.order ? trip.order.merchant_id : trip.rider_id;
    const navigate = set(h("a", "Navigate"), { href: `geo:${Number(stop.lat)},${Number(stop.lon)}` });
    return card(
        row(h("h3", `${index + 1}. ${isPickup ? "Pick up" : "Drop off"} `, h("bdi", whom)), navigate),
        facts([
            ["Fare", price(trip.fare) + (trip.pricing === "metered" ? ", by the meter" : "")],
            ["Order", trip.order && orderText(trip.order)],
            ["Ready at", isPickup && trip.ready_at && when(trip.ready_at)],
            ["Booked for", isPickup && trip.pickup_at && when(trip.pickup_at)],
            ["Note", trip.note],
        ]),
        stopActions(stop, trip, index === 0)
    );
}

/** @param {AbortSignal} signal @param {Json} trip @param {() => void} done */
function finishedCard(signal, trip, done) {
    const takeCash = (/** @type {() => Promise<void>} */ refresh) =>
        row(
            h("p.quiet", "Not paid yet."),
            button("Cash received", () => markPaid({ trip_id: trip.id }).then(refresh))
        );
    return card(
        row(h("h3", "Trip completed"), h("strong.large", price(trip.fare))),
        trip.fare.amount > 0 && fareStanding(signal, trip.id, takeCash),
        ratingBox(trip.id, "rider"),
        actions(button("Done", done, "primary"))
    );
}

function editVehicle() {
    const { online, vehicle } = shift.state;
    return ask(
        "Your vehicle",
        [
            { name: "class", label: "Class", choices: VEHICLE_CLASSES, value: vehicle.class },
            { name: "seats", label: "Seats for riders", type: "number", value: vehicle.seats },
            { name: "description", label: "Colour and model", value: vehicle.description, optional: true },
            { name: "plate", label: "Plate", value: vehicle.plate, optional: true },
        ],
        "Save",
        (values) => setOnline(online, { ...vehicle, ...values })
    );
}

/** @param {Json} view @param {() => void} place */
function dutyCard({ state, isOnDuty, hasPosition, fault, queues, advice }, place) {
    const idle = advice ? "Waiting for an offer. More riders are near the star." : "Waiting for an offer.";
    return card(
        row(
            h("h2", isOnDuty ? "You are online" : "You are offline"),
            button(isOnDuty ? "Go offline" : "Go online", () => setOnline(!isOnDuty), isOnDuty ? "plain" : "primary")
        ),
        isOnDuty &&
            (fault
                ? [h("p.notice.bad", fault), button("Try again", locate)]
                : !hasPosition
                  ? h("p.quiet", "Finding your position…")
                  : state.stops.length + state.offers.length === 0 && h("p.quiet", idle)),
        isOnDuty &&
            state.stops.length === 0 &&
            queues.map((/** @type {Json} */ queue) =>
                h("p", h("strong", `Number ${queue.place} of ${queue.length}`), ` in the queue at ${queue.name}`)
            ),
        actions(
            button(`Vehicle: ${vehicleText(state.vehicle)}`, editVehicle, "link"),
            isOnDuty && button("Set my place by hand", place, "link")
        )
    );
}

/** @param {Leaflet} sheet @param {Json} view */
function mark(sheet, { state, advice }) {
    sheet.clearLayers();
    state.offers.forEach((/** @type {Json} */ offer) => markEnds(sheet, offer));
    line(state.stops).addTo(sheet);
    state.stops.forEach((/** @type {Json} */ stop, /** @type {number} */ index) =>
        pin(stop, stop.kind, String(index + 1)).addTo(sheet)
    );
    if (advice) pin(advice, "advice").addTo(sheet);
}

/**
 * By id and version, since a trip is read again only when it has changed.
 * @type {Map<string, Json>}
 */
let known = new Map();

/** @param {Json} queue */
const named = async (queue) => ({
    ...queue,
    name: await nameOf(at`/v1/cities/${queue.city}/zones/${queue.zone}`, queue.zone),
});

async function load() {
    const { state, reply, fault, refusal } = shift;
    if (refusal) return { refusal };
    if (!state) return null;
    const read = async (/** @type {Json} */ { id, version }) => [
        id + version,
        known.get(id + version) || (await get(at`/v1/trips/${id}`)),
    ];
    known = new Map(await Promise.all(state.trips.map(read)));
    return {
        state,
        fault,
        finished,
        trips: [...known.values()],
        isOnDuty: state.online && shift.isLocating,
        hasPosition: Boolean(shift.position),
        queues: await Promise.all((reply.queues || []).map(named)),
        advice: reply.advice,
    };
}

/** @type {import("../shared/shell.js").View} */
export function work(shell, signal) {
    const sheet = shell.chart.sheet(signal);
    function place() {
        const once = within(signal);
        toast("Tap the map where you are.");
        shell.chart.onPick(once.signal, (point) => {
            once.abort();
            placeByHand(point);
        });
    }
    let drawing = within(signal);
    const element = live(signal, 5000, load, (view, refresh) => {
        drawing.abort();
        drawing = within(signal);
        if (!view) return h("p.notice", "Loading…");
        if (view.refusal) return failure({ message: view.refusal });
        const { offers, stops } = view.state;
        mark(sheet, view);
        const ahead = [...stops, ...offers.flatMap((/** @type {Json} */ offer) => [offer.pickup, offer.dropoff])];
        if (ahead.length) shell.chart.frame([...ahead, shift.position].filter(Boolean));
        const tripOf = (/** @type {Json} */ stop) =>
            view.trips.find((/** @type {Json} */ trip) => trip.id === stop.trip_id);
        return [
            offers.map(offerCard),
            stops.map((/** @type {Json} */ stop, /** @type {number} */ index) => stopCard(stop, index, tripOf(stop))),
            finished &&
                finishedCard(drawing.signal, finished, () => {
                    finished = null;
                    refresh();
                }),
            dutyCard(view, place),
        ];
    });
    shift.addEventListener("change", element.refresh, { signal });
    return element;
}
