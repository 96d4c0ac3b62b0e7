// Shows a rider one trip, from its search to its receipt.
import { followStream, get, post, urlPath } from "../shared/api/client.js";
import { endFacts } from "../shared/map/addresses.js";
import { latLng, pin } from "../shared/map/city-map.js";
import { fitToTrip, markEnds } from "../shared/map/routes.js";
import { pendingFareNotice, readReceipt } from "../shared/trips/payment-status.js";
import { ratingBox } from "../shared/trips/rating.js";
import { sosButton } from "../shared/trips/sos.js";
import { button, fill, h, keyed, liveElement, redraw, set } from "../shared/ui/dom.js";
import { durationText, money, price, timeText } from "../shared/ui/format.js";
import { REASON, formDialog } from "../shared/ui/forms.js";
import {
    actions,
    billTable,
    card,
    countdown,
    facts,
    hasEnded,
    isReserved,
    listOf,
    orderText,
    row,
    vehicleText,
} from "../shared/ui/widgets.js";
import { paymentPrompt } from "./pay.js";

/** @typedef {import("../shared/shell.js").View} View */

/** @type {Record<string, string>} */
const HEADLINES = {
    ordered: "Waiting for the merchant",
    scheduled: "Booked for later",
    searching: "Looking for a driver…",
    accepted: "Your driver is on the way",
    arrived: "Your driver is here",
    in_progress: "On your way",
    completed: "You have arrived",
    canceled: "The trip was canceled",
    expired: "No driver was found",
};

/** @param {Json} trip */
function headlineText(trip) {
    if (trip.finishing_another_ride) return "Your driver is finishing another ride nearby";
    return isReserved(trip) ? "A driver is reserved for you" : HEADLINES[trip.status];
}

/** @param {Json} bid */
function bidCard(bid) {
    const notes = [
        vehicleText(bid.vehicle),
        bid.driver_rating && `★ ${bid.driver_rating.average}`,
        `${durationText(bid.pickup_eta_s)} away`,
    ];
    // The price is part of the key, so that a press aimed at the old price cannot accept a new one.
    const take = keyed(
        `${bid.id} ${bid.fare.amount}`,
        button("Take", () => post(urlPath`/v1/bids/${bid.id}/accept`), "primary")
    );
    return card(
        row(h("strong.large", price(bid.fare)), countdown(bid.expires_at), take),
        h("small", notes.filter(Boolean).join(" · "))
    );
}

/** @param {Json} trip */
function underWay(trip) {
    const hasDriver = Boolean(trip.driver_id);
    const vehicle = hasDriver ? trip.vehicle : trip.reserved_vehicle;
    const fareName = trip.bidding && !hasDriver ? "Your price" : trip.pricing === "metered" ? "Estimate" : "Fare";
    const title = hasDriver && !trip.finishing_another_ride ? "Cancel? There may be a fee." : "Cancel this trip?";
    const cancel = () =>
        formDialog(title, [REASON], "Cancel the trip", (values) => post(urlPath`/v1/trips/${trip.id}/cancel`, values));
    return [
        card(
            facts([
                ...endFacts(trip),
                ["Pickup at", trip.pickup_at && timeText(trip.pickup_at)],
                ["Car expected at", trip.pickup_expected_at && timeText(trip.pickup_expected_at)],
                ["Car", vehicle && vehicleText(vehicle)],
                ["Driver's rating", trip.driver_rating && `★ ${trip.driver_rating.average}`],
                [fareName, price(trip.fare)],
                ["Voucher", trip.discount && `${money(trip.discount, trip.fare.currency)} off`],
                ["Order", trip.order && orderText(trip.order)],
                ["Code to give", trip.code && h("strong.large", trip.code)],
                ["Note", trip.note],
            ])
        ),
        actions(trip.status !== "in_progress" && button("Cancel", cancel), hasDriver && sosButton(trip.id)),
    ];
}

/** @param {string} id */
async function load(id) {
    const trip = await get(urlPath`/v1/trips/${id}`);
    return { trip, receipt: hasEnded(trip) && (await readReceipt(id)) };
}

/** @param {string} id @param {View} next what to show for another ride @returns {View} */
export const tripView = (id, next) => (shell, signal) => {
    const [layer, bids, rating] = [shell.cityMap.addLayer(signal), h("div.stack"), h("div")];
    /** @type {Leaflet} */
    let car;
    /** @type {Content} */
    let paymentBox;
    let isMarked = false;
    /** @param {Json} state */
    function draw({ trip, receipt }) {
        if (!isMarked) {
            isMarked = true;
            markEnds(layer, trip);
            fitToTrip(shell.cityMap, signal, trip);
        }
        if (car && (!trip.driver_id || hasEnded(trip))) car = void layer.removeLayer(car);
        if (trip.status === "completed" && !rating.hasChildNodes()) fill(rating, ratingBox(id, "driver"));
        const headline = set(h("h2", headlineText(trip)), { role: "status" });
        if (!hasEnded(trip)) return [headline, trip.status === "searching" && bids, underWay(trip)];
        if (receipt && receipt.total > 0 && !paymentBox) paymentBox = paymentPrompt(signal, { trip_id: id });
        return [
            headline,
            receipt ? (paymentBox || receipt.note) && card(billTable(receipt), paymentBox) : pendingFareNotice(),
            rating,
            actions(button("Book another ride", () => shell.show(next), "primary")),
        ];
    }

    const view = liveElement(signal, 5000, () => load(id), draw);
    followStream(urlPath`/v1/trips/${id}/stream`, signal, (name, data) => {
        if (name === "status" || name === "eta") view.refresh();
        if (name === "bids") redraw(bids, () => listOf(data.bids, "Drivers' bids will appear here.", bidCard));
        if (name !== "position") return;
        car = car ? car.setLatLng(latLng(data)) : pin(data, "car").addTo(layer);
        shell.cityMap.map.panInside(latLng(data), { padding: [40, 40] });
    }).catch(() => view.refresh());
    return view;
};
