// The rider's page.
import { absent, at, get } from "../shared/api.js";
import { failure, h, toast } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { paged } from "../shared/paged.js";
import { badge, entry, fareText, row } from "../shared/parts.js";
import { planner } from "../shared/planner.js";
import { inCity, openShell } from "../shared/shell.js";
import { sosButton, watchSos } from "../shared/sos.js";
import { showNearbyCars } from "./nearby.js";
import { purchases, shop } from "./shop.js";
import { tripView } from "./trip.js";

/** @typedef {import("../shared/shell.js").View} View */

/** @type {View} */
const plan = inCity((shell, signal) => {
    showNearbyCars(shell, signal);
    return planner(shell, signal, (trip) => shell.show(tripView(trip.id, plan)));
});

/**
 * The trip under way, if there is one.
 * @type {View}
 */
function ride(shell, signal) {
    get("/v1/trips/current")
        .catch(absent)
        .then(
            (trip) => (trip ? tripView(trip.id, plan) : plan),
            (error) => () => failure(error)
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
            row(h("span", when(trip.pickup_at || trip.created_at)), badge(trip.status), fareText(trip)),
            () => shell.show(tripView(trip.id, plan))
        );
    return [h("h2", "Your trips"), paged(signal, "/v1/trips", {}, "trips", "You have taken no trip yet.", item)];
}

/**
 * A payer who comes back from a provider's page is shown what they went to pay for.
 * @param {import("../shared/shell.js").Shell} shell
 */
function showPaidFor(shell) {
    const id = new URLSearchParams(location.search).get("payment_id");
    if (!id) return;
    window.history.replaceState(null, "", location.pathname);
    get(at`/v1/payments/${id}`).then(
        ({ trip_id }) => shell.show(trip_id ? tripView(trip_id, plan) : purchases),
        (error) => toast(error.message, true)
    );
}

/**
 * A suspended rider is shown no city, but still the ride that they are on.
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
