// Starts the rider's page.
import { get, nullIfNotFound, urlPath } from "../shared/api/client.js";
import { inCity, openShell } from "../shared/shell.js";
import { bookingView } from "../shared/trips/booking.js";
import { sosButton, watchSos } from "../shared/trips/sos.js";
import { errorNotice, h, toast } from "../shared/ui/dom.js";
import { timeText } from "../shared/ui/format.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { badge, entry, fareText, row } from "../shared/ui/widgets.js";
import { showNearbyCars } from "./nearby.js";
import { purchases, shop } from "./shop.js";
import { tripView } from "./trip.js";

/** @typedef {import("../shared/shell.js").View} View */

/** @type {View} */
const plan = inCity((shell, signal) => {
    showNearbyCars(shell, signal);
    return bookingView(shell, signal, (trip) => shell.show(tripView(trip.id, plan)));
});

/**
 * Shows the trip under way if there is one, and otherwise the booking view.
 * @type {View}
 */
function ride(shell, signal) {
    get("/v1/trips/current")
        .catch(nullIfNotFound)
        .then(
            (trip) => (trip ? tripView(trip.id, plan) : plan),
            (error) => () => errorNotice(error)
        )
        .then((view) => signal.aborted || shell.show(view));
    return h("p.notice", "Loading…");
}

/** @type {View} */
function history(shell, signal) {
    /** @param {Json} trip */
    const item = (trip) =>
        entry(
            trip.id,
            row(h("span", timeText(trip.pickup_at || trip.created_at)), badge(trip.status), fareText(trip)),
            () => shell.show(tripView(trip.id, plan))
        );
    return [h("h2", "Your trips"), pagedList(signal, "/v1/trips", {}, "trips", "You have taken no trip yet.", item)];
}

/**
 * A payer who comes back from a provider's page is shown what they went to pay for.
 * @param {import("../shared/shell.js").Shell} shell
 */
function showPaidFor(shell) {
    const id = new URLSearchParams(location.search).get("payment_id");
    if (!id) return;
    window.history.replaceState(null, "", location.pathname);
    get(urlPath`/v1/payments/${id}`).then(
        ({ trip_id }) => shell.show(trip_id ? tripView(trip_id, plan) : purchases),
        (error) => toast(error.message, true)
    );
}

/**
 * A suspended rider is shown no city, but is still shown the ride that they are on.
 * @param {import("../shared/shell.js").Shell} shell
 */
async function start(shell) {
    const trip = !shell.city && (await get("/v1/trips/current").catch(() => null));
    if (trip) shell.show(tripView(trip.id, plan));
    showPaidFor(shell);
}

openShell(
    "rider",
    { Ride: ride, Trips: history, Offers: shop, Purchases: purchases },
    { extras: sosButton(null), watch: watchSos, start }
);
