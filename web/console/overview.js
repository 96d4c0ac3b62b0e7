// The Now tab, which shows the city's headline figures, its stuck trips, its queues and how good its quotes are.
import { PAGE_LIMIT_MAX } from "/shared/constants.js";
import { get, urlPath } from "../shared/api/client.js";
import { now } from "../shared/api/clock.js";
import { button, h, liveElement } from "../shared/ui/dom.js";
import { money } from "../shared/ui/format.js";
import { actions, entry, listOf, row } from "../shared/ui/widgets.js";
import { booking } from "./booking.js";
import { driverView } from "./driver.js";
import { figure, svg } from "./figures.js";
import { PARTIAL, fleet } from "./fleet.js";
import { quotedTimes } from "./quoted-times.js";
import { tripEntry } from "./trip.js";

/** @typedef {import("../shared/shell.js").View} View @typedef {import("../shared/shell.js").Shell} Shell */

const QUEUES_MAX = 10;

/** @param {number[]} values @param {string} label */
function sparkline(values, label) {
    const top = Math.max(1, ...values);
    const chart = svg("svg", {
        viewBox: `0 0 ${values.length} 20`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": label,
    });
    chart.append(
        ...values.map((value, x) =>
            svg("rect", { x, width: 0.8, y: 19.5 - (19 * value) / top, height: 0.5 + (19 * value) / top })
        )
    );
    return chart;
}

/** @param {Json[]} minutes @param {number} latest the present minute @param {string} currency */
function hourFigures(minutes, latest, currency) {
    const byAge = new Map(minutes.map((minute) => [latest - Date.parse(minute.at) / 60000, minute]));
    /** @param {string} name @param {string} key @param {(sum: number) => string} [word] */
    function hour(name, key, word = (sum) => sum.toLocaleString()) {
        const values = Array.from({ length: 60 }, (_, index) => (byAge.get(59 - index) || {})[key] || 0);
        return figure(
            name,
            word(values.reduce((one, other) => one + other)),
            sparkline(values, `${name} by the minute`)
        );
    }
    return h(
        "div.figures",
        hour("Booked", "requested"),
        hour("Completed", "completed"),
        hour("Found no car", "expired"),
        hour("Fares", "fares", (sum) => money(sum, currency))
    );
}

/** @param {Json} city */
async function loadQueues(city) {
    const { zones } = await get(urlPath`/v1/cities/${city.id}/zones`);
    const ranks = zones
        .filter((/** @type {Json} */ zone) => ["airport", "rank"].includes(zone.kind))
        .slice(0, QUEUES_MAX);
    return Promise.all(
        ranks.map(async (/** @type {Json} */ zone) => ({
            zone,
            ...(await get(urlPath`/v1/cities/${city.id}/zones/${zone.id}/queue`)),
        }))
    );
}

/** @param {Shell} shell @param {Json} queue */
function queueContent(shell, queue) {
    /** @param {Json} driver */
    const place = (driver) =>
        entry(driver.id, [`${driver.place}. `, h("bdi", driver.id)], () =>
            shell.show(driverView(driver.id, tripEntry))
        );
    return listOf(queue.drivers, "Nobody is in this queue.", place);
}

/** @type {View} */
export function overview(shell, signal) {
    const { city } = shell;
    const tally = async () => fleet.counts && { ...fleet.counts, waiting: fleet.waiting.length };
    const activity = async () => [(await get("/v1/activity", { city: city.id })).minutes, Math.floor(now() / 60000)];
    /** @param {Json} queue */
    const queueEntry = (queue) =>
        entry(queue.zone.id, row(h("strong", queue.zone.name), `${queue.length} waiting`), () =>
            shell.show((_, inner) => [
                h("h2", queue.zone.name),
                liveElement(
                    inner,
                    2000,
                    () => get(urlPath`/v1/cities/${city.id}/zones/${queue.zone.id}/queue`),
                    (read) => queueContent(shell, read)
                ),
            ])
        );
    return [
        actions(button("Book for a caller", () => shell.show(booking), "primary")),
        liveElement(signal, 500, tally, (counts) =>
            !counts
                ? h("p.notice", "Loading…")
                : h(
                      "div.figures.three",
                      figure("Idle cars", (counts.idle + counts.offered).toLocaleString()),
                      figure("On trips", counts.busy.toLocaleString()),
                      figure("Riders waiting", counts.waiting < PAGE_LIMIT_MAX ? counts.waiting : `${PAGE_LIMIT_MAX}+`)
                  )
        ),
        liveElement(
            signal,
            500,
            async () => fleet.isPartial,
            (isPartial) => isPartial && h("p.notice.bad", PARTIAL)
        ),
        h("h2", "The last hour"),
        liveElement(signal, 5000, activity, ([minutes, minute]) => hourFigures(minutes, minute, city.currency)),
        h("h2", "Stuck trips"),
        liveElement(
            signal,
            5000,
            () => get("/v1/trips", { city: city.id, stuck: true }),
            ({ trips }) => listOf(trips, "None.", (trip) => tripEntry(shell, trip))
        ),
        h("h2", "Queues"),
        liveElement(
            signal,
            5000,
            () => loadQueues(city),
            (queues) => listOf(queues, "The city has no airport or rank.", queueEntry)
        ),
        quotedTimes(city, signal),
    ];
}
