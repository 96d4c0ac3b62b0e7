// Open SOS alarms, across the top of every tab.
import { at, get, post } from "../shared/api.js";
import { button, fill, h, live, set } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { ask } from "../shared/forms.js";
import { tripView } from "./trip.js";

/** @param {import("../shared/shell.js").Shell} shell */
export function watchAlarms(shell) {
    /** @param {Json} alarm @param {() => void} refresh */
    function strip(alarm, refresh) {
        const close = () =>
            ask("Close this alarm?", [{ name: "resolution", label: "What was done" }], "Close the alarm", (values) =>
                post(at`/v1/alarms/${alarm.id}/close`, values)
            ).then(refresh);
        const who = [`From the ${alarm.raised_by} `, h("bdi", alarm.person_id)];
        return set(
            h(
                "div.alarm",
                h("strong", `SOS at ${when(alarm.created_at)}`),
                h("p", who, alarm.note && [": ", h("bdi", alarm.note)]),
                button("Open the trip", () => shell.show(tripView(alarm.trip_id))),
                button("Close it", close)
            ),
            { role: "alert" }
        );
    }
    const load = () => get("/v1/alarms", { limit: 3 });
    fill(
        shell.banner,
        live(new AbortController().signal, 2000, load, ({ alarms, next }, refresh) => [
            alarms.map((/** @type {Json} */ alarm) => strip(alarm, refresh)),
            next && h("strong.alarm", "Older alarms are open too. They appear as these are closed."),
        ])
    );
}
