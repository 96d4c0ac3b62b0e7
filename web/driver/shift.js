// What goes on whichever tab is open: following the driver's state, and reporting the position.
import { call, follow, get, pause } from "../shared/api.js";
import { latLng, pin } from "../shared/chart.js";
import { whyNoPosition } from "../shared/position.js";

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
    /** Why the service will tell nothing, as during a suspension. */
    refusal: "",
});

const tell = () => shift.dispatchEvent(new Event("change"));

/** @type {Json} */
let fix;
let watch = 0;
let isByHand = false;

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
    isByHand = true;
    take(point);
}

/** The browser lets go of the lock whenever the page is left. */
function keepScreenOn() {
    const { wakeLock } = /** @type {Json} */ (navigator);
    if (wakeLock && shift.isLocating && !document.hidden) wakeLock.request().catch(() => null);
}

export function locate() {
    navigator.geolocation.clearWatch(watch);
    shift.isLocating = true;
    isByHand = false;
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
            shift.fault = whyNoPosition(error);
            tell();
        },
        { enableHighAccuracy: true }
    );
    keepScreenOn();
}

/** @param {boolean} online @param {Json} [vehicle] */
export async function setOnline(online, vehicle) {
    shift.state = await call("PUT", "/v1/drivers/me", { online, vehicle });
    if (online && !shift.isLocating) locate();
    tell();
}

/**
 * A browser tells of a position only when it changes, so a standing car's is sent again as it is.
 * A hidden page is told of none, and must not pass the last one off as new.
 */
async function report() {
    const { state } = shift;
    if (!fix || shift.fault || !state || (!state.online && state.trips.length === 0)) return;
    if (document.hidden && !isByHand) return;
    shift.reply = await call("POST", "/v1/locations", fix, 0).catch(() => ({}));
    tell();
}

/** @param {import("../shared/shell.js").Shell} shell */
async function showOwnCity(shell) {
    const { city } = await get("/v1/places", shift.position).catch(() => ({}));
    if (city && !(shell.city && shell.city.id === city)) await shell.choose(city);
    shell.chart.map.panInside(latLng(/** @type {Point} */ (shift.position)), { padding: [60, 60] });
}

/**
 * A suspension ends the stream, and may be lifted.
 * @param {() => void} onOffer
 */
async function followState(onOffer) {
    /** @type {string[]} */
    let offered = [];
    for (; ; await pause(REPORT_MS)) {
        await follow("/v1/drivers/me/stream", new AbortController().signal, (name, state) => {
            const isNews = state.offers.some((/** @type {Json} */ offer) => !offered.includes(offer.id));
            offered = state.offers.map((/** @type {Json} */ offer) => offer.id);
            Object.assign(shift, { state, refusal: "" });
            tell();
            if (isNews) onOffer();
        }).catch((error) => (shift.refusal = error.message));
        tell();
    }
}

/** @param {import("../shared/shell.js").Shell} shell @param {() => void} onOffer */
export async function startShift(shell, onOffer) {
    /** @type {Leaflet} */
    let car;
    shift.addEventListener("change", () => {
        if (!shift.position) return;
        if (!car) showOwnCity(shell);
        car = car ? car.setLatLng(latLng(shift.position)) : pin(shift.position, "car").addTo(shell.chart.map);
    });
    followState(onOffer);
    document.addEventListener("visibilitychange", keepScreenOn);
    if (sessionStorage.getItem("flagfall locating")) locate();
    for (; ; await pause(REPORT_MS)) await report();
}
