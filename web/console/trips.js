// Finding trips.
import { TRIP_STATUSES } from "/shared/constants.js";
import { button, h, stage } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { form } from "../shared/forms.js";
import { paged } from "../shared/paged.js";
import { badge, entry, fareText, riderName, row } from "../shared/parts.js";
import { booking } from "./overview.js";
import { tripView } from "./trip.js";

/** @param {import("../shared/shell.js").Shell} shell @param {Json} trip */
export function tripEntry(shell, trip) {
    const notes = [when(trip.pickup_at || trip.created_at), fareText(trip)];
    const driver = trip.driver_id && [" · ", h("bdi", trip.driver_id)];
    return entry(
        trip.id,
        [row(h("strong", h("bdi", riderName(trip))), badge(trip.status)), h("small", notes.join(" · "), driver)],
        () => shell.show(tripView(trip.id))
    );
}

/** @type {import("../shared/shell.js").View} */
export function trips(shell, signal) {
    const results = h("div");
    const play = stage(results);
    signal.addEventListener("abort", () => play(() => null));
    /** @param {Json} values */
    function search({ text, by, status }) {
        if (text && by === "id") return shell.show(tripView(text.trim()));
        const query = { city: shell.city.id, [by]: text, ...(status === "stuck" ? { stuck: true } : { status }) };
        return play((inner) =>
            paged(inner, "/v1/trips", query, "trips", "No trip matches.", (trip) => tripEntry(shell, trip))
        );
    }
    search({ by: "rider_id" });
    return [
        form(
            [
                {
                    name: "by",
                    label: "Search by",
                    choices: [
                        ["rider_id", "Rider"],
                        ["passenger", "Caller's name or number"],
                        ["driver_id", "Driver"],
                        ["id", "Trip's id"],
                    ],
                },
                { name: "status", label: "Status", choices: [["", "Any"], "stuck", ...TRIP_STATUSES] },
                { name: "text", label: "The whole of it, or nothing for all", optional: true },
            ],
            "Search",
            search,
            button("Book for a caller", () => shell.show(booking))
        ),
        results,
    ];
}
