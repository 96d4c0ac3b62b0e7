// The Work tab, where a driver goes online, answers offers and sees their stops.
import { VEHICLE_CLASSES } from "/shared/constants.js";
import { get, nameOf, post, urlPath } from "../shared/api/client.js";
import { endFacts } from "../shared/map/addresses.js";
import { pin } from "../shared/map/city-map.js";
import { markEnds, markWay } from "../shared/map/routes.js";
import { button, childController, errorNotice, h, liveElement, set, toast } from "../shared/ui/dom.js";
import { distance, durationText, money, price, timeText } from "../shared/ui/format.js";
import { formDialog } from "../shared/ui/forms.js";
import { actions, badge, card, countdown, facts, row, vehicleText } from "../shared/ui/widgets.js";
import { showApproach } from "./approach.js";
import { isHeldUp } from "./drop-off.js";
import { homeChooser, homeRow } from "./home.js";
import { locate, placeByHand, setOnline, shift } from "./shift.js";
import { finishedCard, outcomes, stopCard } from "./stops.js";

/** @typedef {import("../shared/shell.js").Shell} Shell */

/** @param {Json} offer */
function offerCard(offer) {
    const { currency } = offer.fare;
    /** @param {string} answer @param {Json} [body] */
    const reply = (answer, body) => post(urlPath`/v1/offers/${offer.id}/${answer}`, body);
    const counter = () =>
        formDialog(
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
    const [kind, way] = offer.next_trip ? ["next_trip", "with this ride"] : [offer.product, "by road"];
    const drive = offer.pickup_eta_s ? `, ${durationText(offer.pickup_eta_s)} ${way}` : "";
    return set(
        card(
            row(h("strong.large", price(offer.fare)), badge(kind), countdown(offer.expires_at)),
            offer.next_trip && h("p", "It starts after you complete this ride."),
            facts([
                ["Pickup", `${distance(offer.pickup_distance_m)} away${drive}`],
                ...endFacts(offer),
                ["Booked for", offer.pickup_at && timeText(offer.pickup_at)],
                ["Trip", `${distance(offer.distance_m)}, ${durationText(offer.duration_s)}`],
                ["Ready at", offer.ready_at && timeText(offer.ready_at)],
                ["Seats", offer.product !== "delivery" && offer.needs.seats],
            ]),
            actions(answers)
        ),
        { "data-kind": "offer", "data-key": offer.id, role: "alert" }
    );
}

function editVehicle() {
    const { online, vehicle } = shift.state;
    return formDialog(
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

/** @param {Json} view @param {() => void} place @param {() => void} chooseHome */
function dutyCard({ state, isOnDuty, hasPosition, fault, queues }, place, chooseHome) {
    const idle = state.advice ? "Waiting for an offer. More riders are near the star." : "Waiting for an offer.";
    return card(
        row(
            h("h2", isOnDuty ? "You are online" : "You are offline"),
            button(isOnDuty ? "Go offline" : "Go online", () => setOnline(!isOnDuty), isOnDuty ? "plain" : "primary")
        ),
        (isOnDuty || state.trips.length > 0) &&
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
        state.home && homeRow(state.home),
        actions(
            button(`Vehicle: ${vehicleText(state.vehicle)}`, editVehicle, "link"),
            isOnDuty && button("Set my place by hand", place, "link"),
            isOnDuty && !state.home && button("Going home", chooseHome, "link")
        )
    );
}

/** @param {Leaflet} layer @param {Json} view */
function mark(layer, { state }) {
    layer.clearLayers();
    state.offers.forEach((/** @type {Json} */ offer) => markEnds(layer, offer));
    markWay(layer, state.stops);
    state.stops.forEach((/** @type {Json} */ stop, /** @type {number} */ index) =>
        pin(stop, stop.kind, { label: String(index + 1) }).addTo(layer)
    );
    if (state.advice) pin(state.advice, "advice").addTo(layer);
    if (state.home) pin(state.home, "home").addTo(layer);
}

/**
 * The driver's trips by id and version, so that each is read again only when it has changed.
 * @type {Map<string, Json>}
 */
let tripCache = new Map();

/** @param {Json} queue */
const named = async (queue) => ({
    ...queue,
    name: await nameOf(urlPath`/v1/cities/${queue.city}/zones/${queue.zone}`, queue.zone),
});

async function load() {
    const { state, fault, refusal } = shift;
    if (refusal) return { refusal, hasTrip: Boolean(state) && state.trips.length > 0 };
    if (!state) return null;
    const read = async (/** @type {Json} */ { id, version }) => [
        id + version,
        tripCache.get(id + version) || (await get(urlPath`/v1/trips/${id}`)),
    ];
    tripCache = new Map(await Promise.all(state.trips.map(read)));
    const trips = [...tripCache.values()];
    // A trip loses `finishing_another_ride` without a new version, so the cached one cannot be asked.
    const isWaiting = (/** @type {Json} */ trip) =>
        trip.product === "ride" && trip.status === "accepted" && trips.some(({ status }) => status === "in_progress");
    return {
        state,
        fault,
        ...outcomes,
        trips: trips.map((trip) => ({ ...trip, isHeldUp: isHeldUp(trip), isWaiting: isWaiting(trip) })),
        isOnDuty: state.online && shift.isLocating,
        hasPosition: Boolean(shift.position),
        queues: await Promise.all((state.queues || []).map(named)),
    };
}

/** @type {AbortSignal | undefined} */
let shownUntil;

export const isWorkShown = () => shownUntil !== undefined && !shownUntil.aborted;

/** @type {import("../shared/shell.js").View} */
export function work(shell, signal) {
    shownUntil = signal;
    const layer = shell.cityMap.addLayer(signal);
    showApproach(shell.cityMap, signal);
    function place() {
        const once = childController(signal);
        toast("Tap the map where you are.");
        shell.cityMap.onPick(once.signal, (point) => {
            once.abort();
            placeByHand(point);
        });
    }
    let drawing = childController(signal);
    const element = liveElement(signal, 5000, load, (view, refresh) => {
        drawing.abort();
        drawing = childController(signal);
        if (!view) return h("p.notice", "Loading…");
        if (view.refusal)
            return [
                errorNotice({ message: view.refusal }),
                view.hasTrip && h("p.notice", "Keep this page open until an operator has ended your trip."),
            ];
        const { offers, stops } = view.state;
        mark(layer, view);
        const ahead = [...stops, ...offers.flatMap((/** @type {Json} */ offer) => [offer.pickup, offer.dropoff])];
        if (ahead.length) shell.cityMap.fitTo([...ahead, shift.position].filter(Boolean));
        const tripOf = (/** @type {Json} */ stop) =>
            view.trips.find((/** @type {Json} */ trip) => trip.id === stop.trip_id);
        const finished =
            view.finished &&
            finishedCard(drawing.signal, view.finished, () => {
                outcomes.finished = null;
                refresh();
            });
        // The last rider's fare is collected before the driver sets off for their next trip.
        const isFareFirst = view.trips.some(
            (/** @type {Json} */ trip) => trip.id === view.nextId && trip.status === "accepted"
        );
        return [
            stops.length > 0 ? h("div.stack.offers-over-map", offers.map(offerCard)) : offers.map(offerCard),
            isFareFirst && finished,
            stops.map((/** @type {Json} */ stop, /** @type {number} */ index) => stopCard(stop, index, tripOf(stop))),
            !isFareFirst && finished,
            dutyCard(view, place, () => shell.show(homeChooser(work))),
        ];
    });
    shift.addEventListener("change", element.refresh, { signal });
    return element;
}
