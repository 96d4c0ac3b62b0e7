// Shows an operator one driver: their record, their suspension, their earnings and their trips.
import { call, get, urlPath } from "../shared/api/client.js";
import { pin } from "../shared/map/city-map.js";
import { statement } from "../shared/trips/statement.js";
import { button, errorNotice, h, liveElement } from "../shared/ui/dom.js";
import { REASON, formDialog } from "../shared/ui/forms.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { actions, badge, card, facts, row, vehicleText } from "../shared/ui/widgets.js";
import { fleet } from "./fleet.js";

/** @typedef {import("../shared/shell.js").View} View @typedef {import("../shared/shell.js").Shell} Shell */

/** @param {Json} driver */
const recordCard = (driver) =>
    card(
        facts([
            ["Car", vehicleText(driver.vehicle)],
            ["Seats", driver.vehicle.seats],
            ["Stops ahead", driver.stops.length],
            ["Rating", driver.rating && `★ ${driver.rating.average}`],
        ])
    );

/**
 * Whether a suspension names an id that nobody has used, and which was therefore most likely mistyped.
 * @param {Json} [suspension]
 */
export const isUnseen = (suspension) => Boolean(suspension) && suspension.seen === false;

/**
 * @param {string} id
 * @param {(shell: Shell, trip: Json) => Content} tripEntry draws a trip in the list. It is passed in because a trip's
 *     view links back to this one.
 * @param {Json} [suspension] if it is known
 * @returns {View}
 */
export const driverView = (id, tripEntry, suspension) => (shell, signal) => {
    const layer = shell.cityMap.addLayer(signal);
    const path = urlPath`/v1/suspensions/${id}`;
    async function load() {
        const seen = fleet.drivers.find((driver) => driver.id === id);
        layer.clearLayers();
        if (seen) pin(seen, "car").addTo(layer);
        const driver = await get(urlPath`/v1/drivers/${id}`);
        const notice = driver.suspended && isUnseen(suspension) && suspension.notice;
        const state = notice ? "never_seen" : driver.suspended ? "suspended" : seen ? seen.state : "not_in_view";
        return { ...driver, state, notice };
    }
    const suspend = () =>
        formDialog("Suspend this driver?", [REASON], "Suspend", async (values) => {
            suspension = await call("PUT", path, values);
        });
    return [
        liveElement(signal, 1500, load, (driver, refresh) => [
            row(h("h2", id), badge(driver.state)),
            driver.notice ? errorNotice({ message: driver.notice }) : recordCard(driver),
            actions(
                driver.suspended
                    ? button("Lift the suspension", () => call("DELETE", path).then(refresh))
                    : button("Suspend", () => suspend().then(refresh), "danger")
            ),
        ]),
        shell.city && statement(signal, id, shell.city, "Earned in seven days", 7),
        h("h2", "Trips"),
        pagedList(signal, "/v1/trips", { driver_id: id }, "trips", "None yet.", (trip) => tripEntry(shell, trip)),
    ];
};
