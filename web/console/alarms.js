// Open SOS alarms, of every city: across the top of every tab, on the map, and aloud.
import { at, getAll, post } from "../shared/api.js";
import { L, latLng, pin } from "../shared/chart.js";
import { button, fill, h, keyed, redraw, set } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { ask } from "../shared/forms.js";
import { notify, showInTitle, sound } from "./siren.js";
import { tripView } from "./trip.js";

/** @typedef {import("../shared/shell.js").Shell} Shell */

/** One failed look is usual in a restart. This many in a row are worth a warning. */
const FAILURES_TO_WARN = 3;

/** @type {Json[]} */
let alarms = [];
let failures = 0;
/** @type {Set<string>} */
let silenced = new Set();

/**
 * A person who presses again makes a new version, which sounds again.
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
    else if (alarm.position) shell.chart.frame([alarm.position]);
}

/** @param {Json} alarm */
function whereText({ city, position, position_source, position_at }) {
    const source = position_source === "car" ? "the car's position" : "their position";
    const place = position
        ? `${position.lat.toFixed(5)}, ${position.lon.toFixed(5)}: ${source} at ${when(position_at)}`
        : "No position is known";
    return [city, place].filter(Boolean).join(" · ");
}

/** @param {Shell} shell @param {Json} alarm @param {() => void} look */
function strip(shell, alarm, look) {
    const close = () =>
        ask("Close this alarm?", [{ name: "resolution", label: "What was done" }], "Close the alarm", (values) =>
            post(at`/v1/alarms/${alarm.id}/close`, { ...values, version: alarm.version })
        ).then(look);
    const who = [`From the ${alarm.raised_by} `, h("bdi", alarm.person_id)];
    const opening = alarm.trip_id ? "Open the trip" : alarm.position && "Show on the map";
    const element = h(
        "div.alarm",
        h("strong", `SOS at ${when(alarm.created_at)}`),
        h("p", who, alarm.note && [": ", h("bdi", alarm.note)], h("small", whereText(alarm))),
        opening && button(opening, () => goTo(shell, alarm)),
        button("Close it", close)
    );
    return set(keyed(alarm.id, element), { role: "alert" });
}

/**
 * The map moves to a new position in the city that it shows, unless the operator is picking a point on it.
 * @param {Shell} shell
 * @param {Json} alarm
 */
function announce(shell, alarm) {
    const { map } = shell.chart;
    const text = `From the ${alarm.raised_by} ${alarm.person_id}. ${whereText(alarm)}`;
    notify(alarm.id, text, () => goTo(shell, alarm));
    if (alarm.position && !isElsewhere(shell, alarm) && !shell.chart.isPicking())
        map.panInside(latLng(alarm.position), { padding: [60, 60], animate: false });
}

/** @param {Shell} shell */
export function watchAlarms(shell) {
    const [summary, strips] = [h("div"), h("div.stack.alarms")];
    const pins = L.layerGroup().addTo(shell.chart.map);
    let [shown, isLooking] = ["", false];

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
        redraw(strips, () => alarms.map((alarm) => strip(shell, alarm, look)));
    }

    // The next tick is the retry, since the timers of a call's own retries would be slowed in a hidden page.
    async function look() {
        if (isLooking) return;
        isLooking = true;
        const read = await getAll("/v1/alarms", "alarms", { patienceMs: 0, silenceMs: 8000 }).catch(() => null);
        const known = new Set(alarms.map(versionOf));
        [isLooking, failures, alarms] = [false, read ? 0 : failures + 1, read || alarms];
        draw();
        const [newest] = alarms.filter((alarm) => !known.has(versionOf(alarm)));
        if (newest) announce(shell, newest);
        if (isSounding()) sound();
    }

    fill(shell.banner, summary, strips);
    new Worker("/console/ticker.js").addEventListener("message", look);
    // A browser does not put a hidden tab to sleep while it holds a lock.
    const { locks } = /** @type {Json} */ (navigator);
    if (locks) locks.request("flagfall alarms", { mode: "shared" }, () => new Promise(() => null));
    look();
}
