// Draws the way between places: along the streets where the service knows them, and dashed and straight elsewhere.
import * as L from "/leaflet/leaflet.esm.min.js";
import { getOptional, recentAnswers } from "../api/optional.js";
import { latLng, pin } from "./city-map.js";

/** @typedef {{points: Point[], isEstimate: boolean}} Route */

/** The strokes of each kind of line, from the bottom up. A white edge keeps a route clear of the streets' names. */
const STROKES = {
    route: [
        { color: "#ffffff", weight: 8 },
        { color: "#16202c", weight: 4, className: "route" },
    ],
    approach: [
        { color: "#ffffff", weight: 8, pane: "driving" },
        { color: "#2563eb", weight: 4, pane: "driving", className: "approach" },
    ],
    estimate: [{ color: "#16202c", weight: 2, dashArray: "2 7", className: "estimate" }],
    trail: [{ color: "#2563eb", weight: 4, pane: "driving" }],
    gap: [{ color: "#2563eb", weight: 4, dashArray: "1 8", pane: "driving", className: "gap" }],
};

/**
 * Decodes a polyline. Each number is the change in a latitude or a longitude, in units of 0.00001 degrees. It has its
 * sign in its lowest bit, and is written five bits to a letter, of which all but the last are above "^".
 * @param {string} text
 */
function decodePolyline(text) {
    const changes = (text.match(/[_-~]*[?-^]/g) || []).map((letters) => {
        const bits = [...letters].reduceRight((sum, letter) => sum * 32 + ((letter.charCodeAt(0) - 63) & 31), 0);
        return bits & 1 ? ~(bits >> 1) : bits >> 1;
    });
    const points = [];
    for (let index = 0, lat = 0, lon = 0; index + 1 < changes.length; index += 2) {
        lat += changes[index];
        lon += changes[index + 1];
        points.push({ lat: lat / 1e5, lon: lon / 1e5 });
    }
    return points;
}

/** Views draw their marks again whenever anything changes, which must not ask for the same route again. */
const routes = recentAnswers();

/** @param {Point} from @param {Point} to @returns {Promise<Route>} */
export async function routeBetween(from, to) {
    const query = { from: latLng(from).join(), to: latLng(to).join() };
    const route = await routes.get(`${query.from} ${query.to}`, () => getOptional("/v1/routes", query));
    const isEstimate = !route || route.source === "estimate";
    return { points: isEstimate ? [from, to] : decodePolyline(route.polyline), isEstimate };
}

/** @param {Point[]} points @param {keyof STROKES} kind */
export const line = (points, kind) =>
    L.layerGroup(
        STROKES[kind].map((stroke) => L.polyline(points.map(latLng), { pane: "marks", interactive: false, ...stroke }))
    );

/**
 * Draws where a car was seen to drive, and dots along the streets by which the meter filled any gaps.
 * @param {Leaflet} layer
 * @param {Json} trail
 */
export function markTrail(layer, { geometry, properties }) {
    if (geometry && geometry.type === "LineString") {
        const points = geometry.coordinates.map((/** @type {number[]} */ [lon, lat]) => ({ lat, lon }));
        line(points, "trail").addTo(layer);
    }
    for (const gap of properties.gaps) line(decodePolyline(gap.polyline), "gap").addTo(layer);
}

/**
 * Draws the way through some stops as soon as it is known, unless the layer has been cleared by then.
 * @param {Leaflet} layer
 * @param {Point[]} stops
 * @returns {Promise<Point[]>} the stops and every point of the way
 */
export async function markWay(layer, stops) {
    const lines = L.layerGroup().addTo(layer);
    const legs = await Promise.all(stops.slice(1).map((stop, index) => routeBetween(stops[index], stop)));
    legs.forEach((leg) => line(leg.points, leg.isEstimate ? "estimate" : "route").addTo(lines));
    return [...stops, ...legs.flatMap((leg) => leg.points)];
}

/**
 * Marks a ride's ends, and the way between them.
 * @param {Leaflet} layer
 * @param {Ends} ends
 * @param {(end: End, point: Point) => void} [onDrag] if it is given, the pins can be dragged
 * @returns {Promise<Point[]>} every point that is marked
 */
export function markEnds(layer, ends, onDrag) {
    const points = [];
    for (const end of /** @type {End[]} */ (["pickup", "dropoff"])) {
        const point = ends[end];
        if (!point) continue;
        points.push(point);
        pin(point, end, { onDrag: onDrag && ((moved) => onDrag(end, moved)) }).addTo(layer);
    }
    return markWay(layer, points);
}

/**
 * Shows the whole of a trip: its ends at once, and then the way between them, which may swing wider.
 * @param {import("./city-map.js").CityMap} cityMap
 * @param {AbortSignal} signal
 * @param {Json} trip
 * @param {Point[]} [more] to keep in view too
 */
export async function fitToTrip(cityMap, signal, { pickup, dropoff }, more = []) {
    cityMap.fitTo([pickup, dropoff, ...more]);
    const route = await routeBetween(pickup, dropoff);
    if (!route.isEstimate && !signal.aborted) cityMap.fitTo([pickup, dropoff, ...more, ...route.points]);
}
