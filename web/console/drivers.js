// The Drivers tab: the suspended drivers and those on the map.
import { get } from "../shared/api/client.js";
import { h, liveElement } from "../shared/ui/dom.js";
import { form } from "../shared/ui/forms.js";
import { badge, entry, listOf, row } from "../shared/ui/widgets.js";
import { driverView, isUnseen } from "./driver.js";
import { fleet } from "./fleet.js";
import { tripEntry } from "./trip.js";

/** @typedef {import("../shared/shell.js").View} View */

const LISTED_MAX = 100;

/** @type {View} */
export function drivers(shell, signal) {
    /** @param {string} id @param {string} state @param {Json} [suspension] */
    const item = (id, state, suspension) =>
        entry(id, row(h("bdi", id), badge(state)), () => shell.show(driverView(id, tripEntry, suspension)));
    /** @param {Json} each */
    const suspended = (each) => item(each.person_id, isUnseen(each) ? "never_seen" : "suspended", each);
    const inView = async () =>
        fleet.drivers
            .map(({ id, state }) => [id, state])
            .sort()
            .slice(0, LISTED_MAX);
    return [
        form([{ name: "id", label: "Driver's id" }], "Open", ({ id }) => shell.show(driverView(id, tripEntry))),
        h("h2", "Suspended"),
        liveElement(
            signal,
            5000,
            () => get("/v1/suspensions"),
            ({ suspensions }) => listOf(suspensions, "Nobody.", suspended)
        ),
        h("h2", `On the map, up to ${LISTED_MAX}`),
        liveElement(signal, 1500, inView, (pairs) =>
            listOf(pairs, "No driver is in view.", ([id, state]) => item(id, state))
        ),
    ];
}
