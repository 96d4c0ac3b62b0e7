// Shows the open SOS alarms of every city at the top of every tab and on the map, and sounds them.
import { getAll, post, urlPath } from "../shared/api/client.js";
import { L, latLng, pin } from "../shared/map/city-map.js";
import { button, fill, h, keyed, redraw, set } from "../shared/ui/dom.js";
import { timeText } from "../shared/ui/format.js";
import { formDialog } from "../shared/ui/forms.js";
import { notify, showInTitle, sound } from "./siren.js";
import { tripView } from "./trip.js";

/** @typedef {import("../shared/shell.js").Shell} Shell */

/** A single poll may fail during any restart, so only this many failures in a row bring a warning. */
const FAILURES_TO_WARN = 3;

/** @type {Json[]} */
let alarms = [];
let failures = 0;
/** @type {Set<string>} */
let silenced = new Set();

/**
 * Pressing SOS again gives the alarm a new version, which sounds even if the last one was silenced.
 * @param {Json} alarm
 */
const versionOf = (alarm) => `${alarm.id} ${alarm.version}`;

const isSounding = () => alarms.some((alarm) => !silenced.has(versionOf(alarm)));

/** @param {Shell} shell @param {Json} alarm */
const isElsewhere = (shell, alarm) => alarm.city && !(shell.city && shell.city.id === alarm.city);

/** @param {Shell} shell @param {Json} alarm */
async function goTo(shell, alarm) {
    if (isElsewhere(shell, alarm)) await shell.choose(alarm.city);
    if (alarm.trip_id) shell.show(tripView(alarm.trip_id, alarm.position));
    else if (alarm.position) shell.cityMap.fitTo([alarm.position]);
}

/** @param {Json} alarm */
function whereText({ city, position, position_source, position_at }) {
    const source = position_source === "car" ? "the car's position" : "their position";
    const place = position
        ? `${position.lat.toFixed(5)}, ${position.lon.toFixed(5)}: ${source} at ${timeText(position_at)}`
        : "No position is known";
    return [city, place].filter(Boolean).join(" · ");
}

/** @param {Shell} shell @param {Json} alarm @param {() => void} poll */
function alarmBanner(shell, alarm, poll) {
    const close = () =>
        formDialog("Close this alarm?", [{ name: "resolution", label: "What was done" }], "Close the alarm", (values) =>
            post(urlPath`/v1/alarms/${alarm.id}/close`, { ...values, version: alarm.version })
        ).then(poll);
    const who = [`From the ${alarm.raised_by} `, h("bdi", alarm.person_id)];
    const opening = alarm.trip_id ? "Open the trip" : alarm.position && "Show on the map";
    const element = h(
        "div.alarm",
        h("strong", `SOS at ${timeText(alarm.created_at)}`),
        h("p", who, alarm.note && [": ", h("bdi", alarm.note)], h("small", whereText(alarm))),
        opening && button(opening, () => goTo(shell, alarm)),
        button("Close it", close)
    );
    return set(keyed(alarm.id, element), { role: "alert" });
}

/**
 * Notifies the operator of a new alarm. The map pans to it if it is in the city on show, unless the operator is picking
 * a point.
 * @param {Shell} shell
 * @param {Json} alarm
 */
function announce(shell, alarm) {
    const { map } = shell.cityMap;
    const text = `From the ${alarm.raised_by} ${alarm.person_id}. ${whereText(alarm)}`;
    notify(alarm.id, text, () => goTo(shell, alarm));
    if (alarm.position && !isElsewhere(shell, alarm) && !shell.cityMap.isPicking())
        map.panInside(latLng(alarm.position), { padding: [60, 60], animate: false });
}

/** @param {Shell} shell */
export function watchAlarms(shell) {
    const [summary, banners] = [h("div"), h("div.stack.alarms")];
    const pins = L.layerGroup().addTo(shell.cityMap.map);
    let [shown, isPolling] = ["", false];

    function silence() {
        silenced = new Set(alarms.map(versionOf));
        draw();
    }

    function draw() {
        const state = JSON.stringify([alarms, isSounding(), failures >= FAILURES_TO_WARN]);
        if (state === shown) return;
        shown = state;
        showInTitle(alarms.length);
        pins.clearLayers();
        for (const { position } of alarms) if (position) pin(position, "sos").addTo(pins);
        const count = h("p", alarms.length > 1 ? `${alarms.length} alarms are open.` : "An alarm is open.");
        redraw(summary, () => [
            failures >= FAILURES_TO_WARN && h("p.alarm", "New alarms cannot be read just now."),
            alarms.length > 0 && h("div.alarm.summary", count, isSounding() && button("Silence", silence, "link")),
        ]);
        redraw(banners, () => alarms.map((alarm) => alarmBanner(shell, alarm, poll)));
    }

    // The call is not retried, because a hidden page's timers are slowed down. The worker's next tick serves as the
    // retry.
    async function poll() {
        if (isPolling) return;
        isPolling = true;
        const read = await getAll("/v1/alarms", "alarms", { retryForMs: 0, silenceMs: 8000 }).catch(() => null);
        const known = new Set(alarms.map(versionOf));
        [isPolling, failures, alarms] = [false, read ? 0 : failures + 1, read || alarms];
        draw();
        const [newest] = alarms.filter((alarm) => !known.has(versionOf(alarm)));
        if (newest) announce(shell, newest);
        if (isSounding()) sound();
    }

    fill(shell.banner, summary, banners);
    new Worker("/console/ticker.js").addEventListener("message", poll);
    // A browser does not put a hidden tab to sleep while it holds a lock.
    const { locks } = /** @type {Json} */ (navigator);
    if (locks) locks.request("flagfall alarms", { mode: "shared" }, () => new Promise(() => null));
    poll();
}
