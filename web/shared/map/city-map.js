// The Leaflet map of a city, and the pins on it. Its tiles are the operator's own, or else map-svc's. Without either,
// it is drawn from the city's border and zones.
import * as L from "/leaflet/leaflet.esm.min.js";
import { get, urlPath } from "../api/client.js";
import { getOptional } from "../api/optional.js";
import { fill, h, set } from "../ui/dom.js";

/** @typedef {ReturnType<typeof newCityMap>} CityMap */

/** @type {Record<string, string>} */
const ZONE_COLOURS = { airport: "#2563eb", rank: "#0d9488", no_pickup: "#dc2626", area: "#94a3b8" };

/** The layers of our own, among Leaflet's: its tiles are at 200, its shapes at 400, and its pins at 600. */
const PANES = { land: 150, marks: 440, driving: 445 };
const ZOOM_SNAP = 0.25;

/** @param {Point} point */
export const latLng = (point) => [point.lat, point.lon];

/** @param {Point} one @param {Point} other @returns {number} */
export const metresBetween = (one, other) => L.latLng(latLng(one)).distanceTo(latLng(other));

/** @param {Leaflet} spot @returns {Point} */
const pointOf = (spot) => ({ lat: Number(spot.lat.toFixed(6)), lon: Number(spot.wrap().lng.toFixed(6)) });

/** Leaflet puts "@2x" for {r} on a screen of high density. */
const BUILT_IN_TILES = "/v1/tiles/{z}/{x}/{y}{r}.png";

/** Whether the city on show has a map of its streets, and so has addresses. */
export const shownCity = { hasMap: false };

const settings = fetch("/map.json")
    .then((reply) => reply.json())
    .catch(() => ({}));

/** @param {Json} feature */
const ringsOf = (feature) => L.GeoJSON.coordsToLatLngs(feature.geometry.coordinates, 1);

/**
 * The land lies under the tiles, so that it shows wherever they do not reach.
 * @param {Json} city a feature of its outline
 */
const cityLayers = (city) => [
    L.polygon(ringsOf(city), { pane: "land", stroke: false, fillColor: "#f0ede3", fillOpacity: 1, interactive: false }),
    L.polygon(ringsOf(city), { color: "#8fa9bd", weight: 1.5, fill: false, interactive: false }),
];

/** @param {Json} zone */
function zoneLayer(zone) {
    const { kind, name } = zone.properties;
    const style = { color: ZONE_COLOURS[kind], weight: 1, fillOpacity: kind === "area" ? 0.03 : 0.12 };
    // Leaflet would treat a string as HTML, so the name is given as an element.
    return L.polygon(ringsOf(zone), style).bindTooltip(h("span", name), { sticky: true });
}

/**
 * A city's routes and addresses come from OpenStreetMap even when its tiles are somebody else's.
 * @param {Json} settings
 * @param {boolean} hasMap
 */
function credits({ tiles, attribution }, hasMap) {
    const own = tiles && attribution;
    const link = { href: "https://www.openstreetmap.org/copyright", target: "_blank", rel: "noreferrer" };
    const isOwed = hasMap && !(own && own.includes("OpenStreetMap"));
    return [own, own && isOwed && " · ", isOwed && set(h("a", "© OpenStreetMap contributors"), link)];
}

/** @param {HTMLElement} element */
export function newCityMap(element) {
    const map = L.map(element, { zoomSnap: ZOOM_SNAP, attributionControl: false }).setView([20, 0], 2);
    set(element, { "aria-label": "Map. The arrow keys move it.", role: "region" });
    L.control.scale({ imperial: false }).addTo(map);
    const background = L.layerGroup().addTo(map);
    for (const [name, zIndex] of Object.entries(PANES)) map.createPane(name).style.zIndex = zIndex;
    new ResizeObserver(() => map.invalidateSize()).observe(element);
    const credit = element.appendChild(h("small.attribution"));
    L.DomEvent.disableClickPropagation(credit);
    const builtInTiles = L.tileLayer(BUILT_IN_TILES, { maxZoom: 19 });
    settings.then((given) => {
        if (given.tiles) L.tileLayer(given.tiles, { maxZoom: 19, referrerPolicy: "origin" }).addTo(map);
        fill(credit, credits(given, false));
    });

    return {
        map,

        /** @param {Json} city */
        async showCity(city) {
            const [outline, streets, given] = await Promise.all([
                get(urlPath`/v1/cities/${city.id}/outline`),
                getOptional(urlPath`/v1/maps/${city.id}`),
                settings,
            ]);
            const [land, border] = cityLayers(outline.features[0]);
            shownCity.hasMap = Boolean(streets);
            const hasBuiltInTiles = shownCity.hasMap && !given.tiles;
            background.clearLayers();
            element.classList.toggle("tiled", hasBuiltInTiles);
            // Between whole zooms a tile is stretched, which blurs its names.
            map.options.zoomSnap = hasBuiltInTiles ? 1 : ZOOM_SNAP;
            map.fitBounds(border.getBounds(), { padding: hasBuiltInTiles ? [0, 0] : [12, 12], animate: false });
            [land, border, ...outline.features.slice(1).map(zoneLayer)].forEach((layer) => layer.addTo(background));
            if (hasBuiltInTiles) builtInTiles.addTo(background);
            fill(credit, credits(given, shownCity.hasMap));
        },

        /**
         * Adds a layer for a view's marks, which is removed when the view's signal aborts.
         * @param {AbortSignal} signal
         */
        addLayer(signal) {
            const group = L.layerGroup().addTo(map);
            signal.addEventListener("abort", () => group.remove());
            return group;
        },

        /** @param {Point[]} points */
        fitTo(points) {
            // On a phone, the map may have changed its size a moment ago, as a list of addresses closed.
            map.invalidateSize();
            map.fitBounds(points.map(latLng), {
                paddingTopLeft: [48, 64],
                paddingBottomRight: [48, 40],
                maxZoom: 16,
                animate: false,
            });
        },

        /**
         * Returns to the present centre and zoom when a view's signal aborts.
         * @param {AbortSignal} signal
         */
        restoreViewOn(signal) {
            const [centre, zoom] = [map.getCenter(), map.getZoom()];
            signal.addEventListener("abort", () => map.setView(centre, zoom, { animate: false }));
        },

        centre: () => pointOf(map.getCenter()),

        isPicking: () => element.classList.contains("picking"),

        /**
         * Calls `onPick` for each click on the map until the signal aborts. The second click of a double click is
         * ignored.
         * @param {AbortSignal} signal
         * @param {(point: Point) => void} onPick
         */
        onPick(signal, onPick) {
            const listener = (/** @type {Leaflet} */ event) =>
                event.originalEvent.detail > 1 || onPick(pointOf(event.latlng));
            map.on("click", listener);
            element.classList.add("picking");
            signal.addEventListener("abort", () => {
                map.off("click", listener);
                element.classList.remove("picking");
            });
        },
    };
}

export const PIN_LABELS = { pickup: "A", dropoff: "B", home: "H", car: "", advice: "★", sos: "SOS" };

/**
 * @param {Point} point
 * @param {keyof PIN_LABELS} kind
 * @param {{label?: string, onDrag?: (point: Point) => void}} [options] with `onDrag`, the pin can be dragged
 */
export function pin(point, kind, options = {}) {
    const { label = PIN_LABELS[kind], onDrag } = options;
    const size = kind === "sos" ? 42 : 26;
    const icon = L.divIcon({ className: `pin ${kind}`, html: h("span", label), iconSize: [size, size] });
    const marker = L.marker(latLng(point), {
        icon,
        keyboard: false,
        interactive: Boolean(onDrag),
        draggable: Boolean(onDrag),
        zIndexOffset: kind === "sos" ? 1000 : kind === "car" ? 500 : kind === "home" ? -500 : 0,
    });
    return onDrag ? marker.on("dragend", () => onDrag(pointOf(marker.getLatLng()))) : marker;
}

export { L };
