// The rider's page.
import { absent, get } from "../shared/api.js";
import { failure, h, live } from "../shared/dom.js";
import { price, when } from "../shared/format.js";
import { badge, entry, listOf, row } from "../shared/parts.js";
import { planner } from "../shared/planner.js";
import { inCity, openShell } from "../shared/shell.js";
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
            row(h("span", when(trip.pickup_at || trip.created_at)), badge(trip.status), price(trip.fare)),
            () => shell.show(tripView(trip.id, plan))
        );
    return [
        h("h2", "Your trips"),
        live(
            signal,
            5000,
            () => get("/v1/trips"),
            ({ trips }) => listOf(trips, "You have taken no trip yet.", item)
        ),
    ];
}

openShell("rider", { Ride: ride, Trips: history, Offers: shop, Purchases: purchases });
