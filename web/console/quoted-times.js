// Shows how a city's quoted times compare with the real ones, and the state of the map that they come from.
import { get, nullIfNotFound, urlPath } from "../shared/api/client.js";
import { getOnce } from "../shared/api/optional.js";
import { h, liveElement, set } from "../shared/ui/dom.js";
import { timeText } from "../shared/ui/format.js";
import { card, facts } from "../shared/ui/widgets.js";
import { figure, svg } from "./figures.js";

const REFRESH_MS = 60000;
/** The chart's scale reaches at least this bias, so that good quotes make short bars. */
const SCALE_LEAST = 0.25;

/** @param {number} share */
const percent = (share) => `${Math.round(100 * Math.abs(share))}%`;

/** @param {number} bias */
const biasText = (bias) => (percent(bias) === "0%" ? "none" : `${percent(bias)} too ${bias > 0 ? "long" : "short"}`);

/** @param {Json} hour */
const hourText = ({ hour, rides, median_error, median_bias }) =>
    `${hour}:00. Rides: ${rides}. Error: ${percent(median_error)}. Bias: ${biasText(median_bias)}.`;

/**
 * A bar for each hour of the day, which rises if the quotes were too long and hangs if they were too short.
 * @param {Json[]} hours
 */
function biasChart(hours) {
    const scale = Math.max(SCALE_LEAST, ...hours.map((hour) => Math.abs(hour.median_bias)));
    /** @param {Json} hour */
    function bar(hour) {
        const height = Math.max(0.03, Math.abs(hour.median_bias) / scale);
        const shape = { x: hour.hour + 0.1, width: 0.8, y: hour.median_bias > 0 ? -height : 0, height };
        const kind = hour.median_bias > 0 ? "long" : "short";
        return svg("rect", { ...shape, class: kind, role: "img" }, svg("title", {}, hourText(hour)));
    }
    const frame = { viewBox: "0 -1 24 2", preserveAspectRatio: "none", role: "group", "aria-label": "Bias by hour" };
    const ticks = ["0:00", "6:00", "12:00", "18:00"].map((time) => h("small", time));
    return h(
        "div.figure.bias",
        h("small", `Bias by hour, to ±${percent(scale)}. Up means quoted too long.`),
        svg("svg", frame, svg("path", { d: "M0 0H24" }), ...hours.map(bar)),
        set(h("div.ticks", ticks), { "aria-hidden": "true" })
    );
}

/** @param {Json} times */
function timesContent({ since, rides, median_error, median_bias, hours }) {
    if (rides === 0) return h("p.notice", "No ride has been timed in the last week.");
    const bias = percent(median_bias) === "0%" ? "0%" : `${median_bias > 0 ? "+" : "−"}${percent(median_bias)}`;
    return [
        h(
            "div.figures.three",
            figure("Rides timed", rides.toLocaleString()),
            figure("Median error", percent(median_error)),
            figure("Median bias", bias)
        ),
        biasChart(hours),
        h("small", `Since ${timeText(since)}. Shared rides, deliveries and rides that ended elsewhere are left out.`),
    ];
}

/** @param {Json} city @param {Json} map null if the city has none */
function mapCard(city, map) {
    if (!map) {
        return card(
            h("p", "This city has no map of its streets. To add one from an OpenStreetMap extract:"),
            h("code", `flagfall map import ${city.id} FILE`)
        );
    }
    return card(
        facts([
            ["Map imported", timeText(map.imported_at)],
            ["Streets", `${Math.round(map.street_km).toLocaleString()} km`],
            ["Trips learned from", map.learned_trips.toLocaleString()],
        ])
    );
}

/** @param {Json} city @param {AbortSignal} signal */
export const quotedTimes = (city, signal) => [
    h("h2", "Quoted against real times"),
    liveElement(signal, REFRESH_MS, () => get("/v1/quoted-times", { city: city.id }), timesContent),
    liveElement(
        signal,
        REFRESH_MS,
        () => getOnce(urlPath`/v1/maps/${city.id}`).catch(nullIfNotFound),
        (map) => mapCard(city, map)
    ),
];
