// Draws the way from the car to its next stop.
import { latLng, metresBetween } from "../shared/map/city-map.js";
import { line, routeBetween } from "../shared/map/routes.js";
import { shift } from "./shift.js";

/** Fixes come every second or so. The way to the same stop is asked for again only after both of these. */
const REROUTE_MS = 15000;
const REROUTE_M = 100;

/** @param {import("../shared/map/city-map.js").CityMap} cityMap @param {AbortSignal} signal */
export function showApproach(cityMap, signal) {
    const layer = cityMap.addLayer(signal);
    /** @type {{from: Point, goal: string, at: number} | null} */
    let asked = null;

    async function update() {
        const [from, stop] = [shift.position, shift.state && !shift.refusal && shift.state.stops[0]];
        const goal = stop && latLng(stop).join();
        if (asked && asked.goal !== goal) {
            asked = null;
            layer.clearLayers();
        }
        if (!from || !stop) return;
        if (asked && (performance.now() - asked.at < REROUTE_MS || metresBetween(asked.from, from) < REROUTE_M)) return;
        const own = (asked = { from, goal, at: performance.now() });
        const route = await routeBetween(from, stop);
        if (asked !== own) return;
        layer.clearLayers();
        // A straight line from where the car was a while ago would tell the driver nothing.
        if (!route.isEstimate) line(route.points, "approach").addTo(layer);
    }

    shift.addEventListener("change", update, { signal });
    update();
}
