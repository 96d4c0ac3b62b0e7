// The Leaflet map of a city, and the marks on it. Without a tile server it is drawn from the city's border, its zones
// and any streets that come with it.
import * as L from "/leaflet/leaflet.esm.min.js";
import { get, urlPath } from "../api/client.js";
import { h, set } from "../ui/dom.js";

/** @typedef {ReturnType<typeof newCityMap>} CityMap */

/** @type {Record<string, string>} */
const ZONE_COLOURS = { airport: "#2563eb", rank: "#0d9488", no_pickup: "#dc2626", area: "#94a3b8" };

/** @param {Point} point */
export const latLng = (point) => [point.lat, point.lon];

/** @param {Leaflet} spot @returns {Point} */
const pointOf = (spot) => ({ lat: Number(spot.lat.toFixed(6)), lon: Number(spot.wrap().lng.toFixed(6)) });

const settings = fetch("/map.json")
    .then((reply) => reply.json())
    .catch(() => ({}));

/** @param {Json} feature @param {boolean} hasTiles */
function borderLayer(feature, hasTiles) {
    const { kind, name } = feature.properties;
    const rings = L.GeoJSON.coordsToLatLngs(feature.geometry.coordinates, 1);
    if (kind === "city") {
        return L.polygon(rings, {
            color: "#8fa9bd",
            weight: 1.5,
            fill: !hasTiles,
            fillColor: "#f0ede3",
            fillOpacity: 1,
            interactive: false,
        });
    }
    const style = { color: ZONE_COLOURS[kind], weight: 1, fillOpacity: kind === "area" ? 0.03 : 0.12 };
    // Leaflet would treat a string as HTML, so the name is given as an element.
    return L.polygon(rings, style).bindTooltip(h("span", name), { sticky: true });
}

/** @param {Json} city */
async function streetLayers(city) {
    const streets = await fetch(urlPath`/streets/${city.id}.geojson`)
        .then((reply) => reply.json())
        .catch(() => null);
    /** @param {string} color @param {number} edge */
    const stroke = (color, edge) =>
        L.geoJSON(streets, {
            interactive: false,
            style: (/** @type {Json} */ street) => ({
                color,
                weight: edge + (street.properties.kind === "avenue" ? 4 : 2),
            }),
        });
    return streets ? [stroke("#cbc4b2", 2), stroke("#ffffff", 0)] : [];
}

/** @param {HTMLElement} element */
export function newCityMap(element) {
    const map = L.map(element, { zoomSnap: 0.25, attributionControl: false }).setView([20, 0], 2);
    set(element, { "aria-label": "Map. The arrow keys move it.", role: "region" });
    L.control.scale({ imperial: false }).addTo(map);
    const background = L.layerGroup().addTo(map);
    map.createPane("marks").style.zIndex = 440;
    new ResizeObserver(() => map.invalidateSize()).observe(element);
    settings.then(({ tiles, attribution }) => {
        if (tiles) L.tileLayer(tiles, { maxZoom: 19, referrerPolicy: "origin" }).addTo(map);
        if (tiles && attribution) element.append(h("small.attribution", attribution));
    });

    return {
        map,

        /** @param {Json} city */
        async showCity(city) {
            const [outline, streets, { tiles }] = await Promise.all([
                get(urlPath`/v1/cities/${city.id}/outline`),
                streetLayers(city),
                settings,
            ]);
            const [border, ...zones] = outline.features.map((/** @type {Json} */ each) => borderLayer(each, tiles));
            background.clearLayers();
            [border, ...streets, ...zones].forEach((layer) => layer.addTo(background));
            map.fitBounds(border.getBounds(), { padding: [12, 12], animate: false });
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

const PIN_LABELS = { pickup: "A", dropoff: "B", car: "", advice: "★", sos: "SOS" };

/** @param {Point} point @param {keyof PIN_LABELS} kind @param {string} [label] */
export function pin(point, kind, label = PIN_LABELS[kind]) {
    const size = kind === "sos" ? 42 : 26;
    const icon = L.divIcon({ className: `pin ${kind}`, html: h("span", label), iconSize: [size, size] });
    return L.marker(latLng(point), {
        icon,
        keyboard: false,
        interactive: false,
        zIndexOffset: kind === "sos" ? 1000 : kind === "car" ? 500 : 0,
    });
}

/**
 * A line through the points: solid for a route that was driven, and dashed for straight lines between stops.
 * @param {Point[]} points
 * @param {boolean} [isDriven]
 */
export function line(points, isDriven) {
    const style = isDriven ? { color: "#2563eb", weight: 4 } : { color: "#16202c", weight: 2, dashArray: "2 7" };
    return L.polyline(points.map(latLng), { ...style, pane: "marks", interactive: false });
}

/** @param {Leaflet} layer @param {Ends} ends */
export function markEnds(layer, { pickup, dropoff }) {
    if (pickup && dropoff) line([pickup, dropoff]).addTo(layer);
    if (pickup) pin(pickup, "pickup").addTo(layer);
    if (dropoff) pin(dropoff, "dropoff").addTo(layer);
}

export { L };
