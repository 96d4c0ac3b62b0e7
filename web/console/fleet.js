// The live map, under every tab: drivers by state, waiting riders, and demand.
import { PAGE_LIMIT_MAX } from "/shared/constants.js";
import { get, sleep, urlPath } from "../shared/api/client.js";
import { L } from "../shared/map/city-map.js";
import { DOT_COLOURS, newDots } from "../shared/map/dots.js";
import { fill, h, set } from "../shared/ui/dom.js";
import { humanize } from "../shared/ui/format.js";

/** @typedef {import("../shared/shell.js").Shell} Shell */

const POLL_MS = 1500,
    DEMAND_MS = 10000,
    CELLS_MAX = 1500;

/** What the map shows now. The tabs read it too, so that they need no calls of their own. */
export const fleet = {
    /** @type {Json[]} */ drivers: [],
    /** @type {Json[]} */ waiting: [],
    /** @type {Json} */ counts: null,
    /** Whether some cars could not be read, as when a shard of Redis is down. */
    isPartial: false,
};

export const PARTIAL = "Some cars cannot be read just now, and may be missing.";

/** @param {HTMLElement} toggle @param {HTMLElement} warning */
function legend(toggle, warning) {
    const keys = Object.entries(DOT_COLOURS).map(([state, colour]) => {
        const swatch = h(`i.${state}`);
        swatch.style.background = colour;
        return h("span", swatch, state === "waiting" ? "Rider waiting" : humanize(state));
    });
    const element = h("div.legend", keys, h("label", toggle, "Demand"), warning);
    L.DomEvent.disableClickPropagation(element);
    return Object.assign(L.control({ position: "topright" }), { onAdd: () => element });
}

/** @param {Leaflet} map */
function view(map) {
    const bounds = map.getBounds().pad(0.25);
    const [south, north] = [Math.max(-90, bounds.getSouth()), Math.min(90, bounds.getNorth())];
    const isWhole = bounds.getWest() < -180 || bounds.getEast() > 180;
    return isWhole ? { south, north } : { south, north, west: bounds.getWest(), east: bounds.getEast() };
}

/** @param {Leaflet} layer @param {Json[]} cells */
function drawDemand(layer, cells) {
    const busiest = cells
        .filter((cell) => cell.requests || cell.surge > 1)
        .sort((one, other) => other.requests - one.requests);
    layer.clearLayers();
    for (const {
        bbox: [west, south, east, north],
        requests,
        drivers,
        surge,
    } of busiest.slice(0, CELLS_MAX)) {
        const share = requests / Math.max(5, busiest[0].requests);
        const cell = L.latLngBounds([south, west], [north, east]);
        const radius = (0.4 + 0.6 * Math.sqrt(share)) * cell.getCenter().distanceTo([north, cell.getCenter().lng]);
        const style = { radius, color: "#f97316", stroke: surge > 1, weight: 2, fillOpacity: 0.06 + 0.16 * share };
        const text = `${requests} recent requests, ${drivers} idle cars${surge > 1 ? `, surge ×${surge}` : ""}`;
        L.circle(cell.getCenter(), style).bindTooltip(h("span", text), { sticky: true }).addTo(layer);
    }
}

/** @param {Shell} shell @param {HTMLInputElement} toggle */
async function watchDemand(shell, toggle) {
    const layer = L.layerGroup().addTo(shell.cityMap.map);
    async function poll() {
        const shown =
            toggle.checked && shell.city && (await get(urlPath`/v1/cities/${shell.city.id}/demand`).catch(() => null));
        drawDemand(layer, shown && toggle.checked ? shown.cells : []);
    }
    toggle.addEventListener("change", poll);
    for (; ; await sleep(DEMAND_MS)) await poll();
}

/**
 * @param {Shell} shell
 * @param {Record<"driver" | "trip", (id: string) => import("../shared/shell.js").View>} views what a click on a car or
 *     on a waiting rider opens
 */
export async function watchFleet(shell, views) {
    const { map } = shell.cityMap;
    const dots = newDots(map);
    const toggle = /** @type {HTMLInputElement} */ (set(h("input"), { type: "checkbox", checked: true }));
    const warning = set(h("p"), { role: "status" });
    legend(toggle, warning).addTo(map);
    watchDemand(shell, toggle);
    map.on("click", (/** @type {Leaflet} */ event) => {
        const dot = !shell.cityMap.isPicking() && dots.near(event.containerPoint);
        if (dot && dot.id) shell.show(dot.state === "waiting" ? views.trip(dot.id) : views.driver(dot.id));
    });

    // A large fleet takes longer to read, and is read less often.
    for (let tookMs = 0; ; await sleep(Math.max(POLL_MS - tookMs, 3 * Math.min(tookMs, 2000)))) {
        if (!shell.city || document.hidden) continue;
        const began = Date.now();
        const waiting = get("/v1/trips", { city: shell.city.id, status: "searching", limit: PAGE_LIMIT_MAX });
        const read = await Promise.all([get(urlPath`/v1/cities/${shell.city.id}/drivers`, view(map)), waiting]).catch(
            () => null
        );
        tookMs = Date.now() - began;
        fleet.isPartial = !read || Boolean(read[0].partial);
        if (fleet.isPartial !== warning.hasChildNodes()) fill(warning, fleet.isPartial && PARTIAL);
        if (!read) continue;
        Object.assign(fleet, read[0], { waiting: read[1].trips });
        dots.show([
            ...fleet.drivers,
            ...fleet.waiting.map((trip) => ({ ...trip.pickup, id: trip.id, state: "waiting" })),
        ]);
    }
}
