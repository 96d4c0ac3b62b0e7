// One trip, from its search to its receipt.
import { at, follow, get, post } from "../shared/api.js";
import { latLng, markEnds, pin } from "../shared/chart.js";
import { button, fill, h, keyed, live, redraw, set } from "../shared/dom.js";
import { money, price, span, when } from "../shared/format.js";
import { REASON, ask } from "../shared/forms.js";
import { pendingFareNotice, readReceipt } from "../shared/paid.js";
import {
    actions,
    billTable,
    card,
    countdown,
    facts,
    hasEnded,
    listOf,
    orderText,
    row,
    vehicleText,
} from "../shared/parts.js";
import { ratingBox } from "../shared/rating.js";
import { sosButton } from "../shared/sos.js";
import { paying } from "./pay.js";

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

/** @param {Json} bid */
function bidCard(bid) {
    const notes = [
        vehicleText(bid.vehicle),
        bid.driver_rating && `★ ${bid.driver_rating.average}`,
        `${span(bid.pickup_eta_s)} away`,
    ];
    // A bid at another price is another bid, to a finger that is on its way.
    const take = keyed(
        `${bid.id} ${bid.fare.amount}`,
        button("Take", () => post(at`/v1/bids/${bid.id}/accept`), "primary")
    );
    return card(
        row(h("strong.large", price(bid.fare)), countdown(bid.expires_at), take),
        h("small", notes.filter(Boolean).join(" · "))
    );
}

/** @param {Json} trip */
function underWay(trip) {
    const hasDriver = Boolean(trip.driver_id);
    const fareName = trip.bidding && !hasDriver ? "Your price" : trip.pricing === "metered" ? "Estimate" : "Fare";
    const title = hasDriver ? "Cancel? There may be a fee." : "Cancel this trip?";
    const cancel = () =>
        ask(title, [REASON], "Cancel the trip", (values) => post(at`/v1/trips/${trip.id}/cancel`, values));
    return [
        card(
            facts([
                ["Pickup at", trip.pickup_at && when(trip.pickup_at)],
                ["Car", trip.vehicle && vehicleText(trip.vehicle)],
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
    const trip = await get(at`/v1/trips/${id}`);
    return { trip, receipt: hasEnded(trip) && (await readReceipt(id)) };
}

/** @param {string} id @param {View} next what to show for another ride @returns {View} */
export const tripView = (id, next) => (shell, signal) => {
    const [sheet, bids, rating] = [shell.chart.sheet(signal), h("div.stack"), h("div")];
    /** @type {Leaflet} */
    let car;
    /** @type {Content} */
    let standing;
    let isMarked = false;
    /** @param {Json} state */
    function draw({ trip, receipt }) {
        if (!isMarked) {
            isMarked = true;
            markEnds(sheet, trip);
            shell.chart.frame([trip.pickup, trip.dropoff]);
        }
        if (car && (!trip.driver_id || hasEnded(trip))) car = void sheet.removeLayer(car);
        if (trip.status === "completed" && !rating.hasChildNodes()) fill(rating, ratingBox(id, "driver"));
        const headline = set(h("h2", HEADLINES[trip.status]), { role: "status" });
        if (!hasEnded(trip)) return [headline, trip.status === "searching" && bids, underWay(trip)];
        if (receipt && receipt.total > 0 && !standing) standing = paying(signal, { trip_id: id });
        return [
            headline,
            receipt ? (standing || receipt.note) && card(billTable(receipt), standing) : pendingFareNotice(),
            rating,
            actions(button("Book another ride", () => shell.show(next), "primary")),
        ];
    }

    const view = live(signal, 5000, () => load(id), draw);
    follow(at`/v1/trips/${id}/stream`, signal, (name, data) => {
        if (name === "status") view.refresh();
        if (name === "bids") redraw(bids, () => listOf(data.bids, "Drivers' bids will appear here.", bidCard));
        if (name !== "position") return;
        car = car ? car.setLatLng(latLng(data)) : pin(data, "car").addTo(sheet);
        shell.chart.map.panInside(latLng(data), { padding: [40, 40] });
    }).catch(() => view.refresh());
    return view;
};
