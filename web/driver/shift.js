// What goes on whichever tab is open: following the driver's state, and reporting the position.
import { call, follow, get, pause, post } from "../shared/api.js";
import { latLng, pin } from "../shared/chart.js";
import { toast } from "../shared/dom.js";

const REPORT_MS = 3000;

export const shift = Object.assign(new EventTarget(), {
    /**
     * As trip-svc has it.
     * @type {Json}
     */
    state: null,
    /**
     * The last location reply, with any advice and places in queues.
     * @type {Json}
     */
    reply: {},
    /** @type {Point | undefined} */
    position: undefined,
    isLocating: false,
    /** Why there is no position. */
    fault: "",
});

const tell = () => shift.dispatchEvent(new Event("change"));

/** @type {Json} */
let fix;
let watch = 0;

/** @param {Json} given */
function take(given) {
    fix = given;
    const isFirst = !shift.position;
    Object.assign(shift, { position: { lat: fix.lat, lon: fix.lon }, fault: "" });
    tell();
    if (isFirst) report();
}

/**
 * For a desk, or a phone that cannot tell.
 * @param {Point} point
 */
export function placeByHand(point) {
    navigator.geolocation.clearWatch(watch);
    take(point);
}

export function locate() {
    navigator.geolocation.clearWatch(watch);
    shift.isLocating = true;
    sessionStorage.setItem("flagfall locating", "yes");
    watch = navigator.geolocation.watchPosition(
        ({ coords }) =>
            take({
                lat: coords.latitude,
                lon: coords.longitude,
                accuracy_m: coords.accuracy,
                speed_mps: coords.speed,
                heading_deg: coords.heading,
            }),
        (error) => {
            shift.fault = `The browser gives no position: ${error.message}.`;
            tell();
        },
        { enableHighAccuracy: true }
    );
    const { wakeLock } = /** @type {Json} */ (navigator);
    if (wakeLock) wakeLock.request().catch(() => null);
}

/** @param {boolean} online @param {Json} [vehicle] */
export async function setOnline(online, vehicle) {
    shift.state = await call("PUT", "/v1/drivers/me", { online, vehicle });
    if (online && !shift.isLocating) locate();
    tell();
}

/** A browser tells of a position only when it changes, so a standing car's is sent again as it is. */
async function report() {
    const { state } = shift;
    if (!fix || shift.fault || !state || (!state.online && state.trips.length === 0)) return;
    shift.reply = await post("/v1/locations", fix).catch(() => ({}));
    tell();
}

/** @param {import("../shared/shell.js").Shell} shell */
async function showOwnCity(shell) {
    const { city } = await get("/v1/places", shift.position).catch(() => ({}));
    if (city && !(shell.city && shell.city.id === city)) await shell.choose(city);
    shell.chart.map.panInside(latLng(/** @type {Point} */ (shift.position)), { padding: [60, 60] });
}

/** @param {import("../shared/shell.js").Shell} shell */
export async function startShift(shell) {
    /** @type {Leaflet} */
    let car;
    shift.addEventListener("change", () => {
        if (!shift.position) return;
        if (!car) showOwnCity(shell);
        car = car ? car.setLatLng(latLng(shift.position)) : pin(shift.position, "car").addTo(shell.chart.map);
    });
    follow("/v1/drivers/me/stream", new AbortController().signal, (name, state) => {
        if (shift.state && state.offers.length > shift.state.offers.length && navigator.vibrate) navigator.vibrate(300);
        shift.state = state;
        tell();
    }).catch((error) => toast(error.message, true));
    if (sessionStorage.getItem("flagfall locating")) locate();
    for (; ; await pause(REPORT_MS)) await report();
}
