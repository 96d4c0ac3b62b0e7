// The Trips tab, which searches a city's trips.
import { TRIP_STATUSES } from "/shared/constants.js";
import { button, h, viewSwitcher } from "../shared/ui/dom.js";
import { form } from "../shared/ui/forms.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { booking } from "./booking.js";
import { tripEntry, tripView } from "./trip.js";

/** @type {import("../shared/shell.js").View} */
export function trips(shell, signal) {
    const results = h("div");
    const switchTo = viewSwitcher(results);
    signal.addEventListener("abort", () => switchTo(() => null));
    /** @param {Json} values */
    function search({ text, by, status }) {
        if (text && by === "id") return shell.show(tripView(text.trim()));
        const query = { city: shell.city.id, [by]: text, ...(status === "stuck" ? { stuck: true } : { status }) };
        return switchTo((inner) =>
            pagedList(inner, "/v1/trips", query, "trips", "No trip matches.", (trip) => tripEntry(shell, trip))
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
