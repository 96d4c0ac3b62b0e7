// The work that goes on whichever tab is open: following the driver's state, and reporting the car's position.
import { call, followStream, get, nullIfNotFound, sleep } from "../shared/api/client.js";
import { now } from "../shared/api/clock.js";
import { latLng, pin } from "../shared/map/city-map.js";
import { whyNoPosition } from "../shared/map/position.js";
import { addFix, hasBacklog, sendFixes } from "./backlog.js";

const REPORT_MS = 3000;
/** During a trip, fixes from the GPS are queued no more often than this. */
const FIX_MS = 1000;
/** If a moving car's GPS is silent for this long it has lost its signal, as in a tunnel. */
const GPS_SILENCE_MS = 5000;

export const shift = Object.assign(new EventTarget(), {
    /**
     * The driver's state, as trip-svc last sent it.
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
    /** Why the server refuses to send the driver's state, as during a suspension. */
    refusal: "",
});

const notifyChange = () => shift.dispatchEvent(new Event("change"));

/**
 * The browser's latest fix, or null once it can no longer be relied on.
 * @type {Json}
 */
let fix = null;
let [heardAt, queuedAt] = [0, -Infinity];
let watch = 0;
let isByHand = false;

const isOnTrip = () => Boolean(shift.state) && shift.state.trips.length > 0;

/** Whether the latest fix still holds. A browser reports a position only when it changes, so a standing car's does. */
function isCurrent() {
    if (!fix || isByHand) return Boolean(fix);
    return performance.now() - heardAt < GPS_SILENCE_MS || !(fix.speed_mps > 2 || document.hidden);
}

export const currentPosition = () => (isCurrent() ? shift.position : undefined);

/** Queues the present position, with the present time, for the next report. */
function queueFix() {
    if (!isCurrent() || !shift.state || !(shift.state.online || isOnTrip())) return;
    queuedAt = performance.now();
    addFix({ ...fix, at: new Date(now()).toISOString() }, isOnTrip());
}

async function report() {
    shift.reply = (await sendFixes()) || shift.reply;
    notifyChange();
}

/**
 * Sends the present position and the whole backlog. Returns whether that was done in time.
 * @param {number} withinMs
 */
export async function flushFixes(withinMs) {
    let isLate = false;
    const deadline = sleep(withinMs).then(() => (isLate = true));
    queueFix();
    while (!isLate) {
        await Promise.race([report(), deadline]);
        if (!hasBacklog()) return true;
        await sleep(500);
    }
    return false;
}

/** @param {Json} given */
function onPosition(given) {
    [fix, heardAt] = [given, performance.now()];
    const isFirst = !shift.position;
    Object.assign(shift, { position: { lat: fix.lat, lon: fix.lon }, fault: "" });
    notifyChange();
    if (isFirst || (isOnTrip() && heardAt - queuedAt >= FIX_MS)) queueFix();
    if (isFirst) report();
}

/**
 * Sets the position by hand, for a desktop computer or a phone that cannot find its own.
 * @param {Point} point
 */
export function placeByHand(point) {
    navigator.geolocation.clearWatch(watch);
    isByHand = true;
    onPosition(point);
}

/** The browser releases the wake lock whenever the page is hidden, so it must be requested again each time. */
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
            onPosition({
                lat: coords.latitude,
                lon: coords.longitude,
                accuracy_m: coords.accuracy,
                speed_mps: coords.speed,
                heading_deg: coords.heading,
            }),
        (error) => {
            [fix, shift.fault] = [null, whyNoPosition(error)];
            notifyChange();
        },
        { enableHighAccuracy: true }
    );
    keepScreenOn();
}

/** @param {boolean} online @param {Json} [vehicle] */
export async function setOnline(online, vehicle) {
    shift.state = await call("PUT", "/v1/drivers/me", { online, vehicle });
    if (online && !shift.isLocating) locate();
    notifyChange();
}

/** A hidden page gets no positions, so the last fix is dropped. Otherwise it would be reported as if it were new. */
function onVisibilityChange() {
    if (isByHand) keepScreenOn();
    else if (document.hidden) fix = null;
    else if (shift.isLocating) locate();
}

/** @param {import("../shared/shell.js").Shell} shell */
async function showOwnCity(shell) {
    const { city } = await get("/v1/places", shift.position).catch(() => ({}));
    if (city && !(shell.city && shell.city.id === city)) await shell.choose(city);
    shell.cityMap.map.panInside(latLng(/** @type {Point} */ (shift.position)), { padding: [60, 60] });
}

/** @param {Json} state @param {string} refusal */
function onState(state, refusal) {
    Object.assign(shift, { state, refusal });
    // A trip's meter must run, even if the page was opened afresh and nobody has pressed anything.
    if (isOnTrip() && !shift.isLocating) locate();
    notifyChange();
}

/**
 * A suspended driver may still read their trip, and its meter runs for as long as the rider is aboard.
 * @param {Json} error
 */
async function onRefusal(error) {
    shift.refusal = error.message;
    notifyChange();
    const trip = await get("/v1/trips/current").catch(nullIfNotFound);
    onState({ online: false, trips: trip ? [trip] : [] }, error.message);
}

/**
 * Follows the driver's stream for ever. A suspension ends the stream, so it is reopened in case that has been lifted.
 * @param {() => void} onOffer
 */
async function followState(onOffer) {
    /** @type {string[]} */
    let offered = [];
    for (; ; await sleep(REPORT_MS)) {
        await followStream("/v1/drivers/me/stream", new AbortController().signal, (name, state) => {
            const hasNewOffer = state.offers.some((/** @type {Json} */ offer) => !offered.includes(offer.id));
            offered = state.offers.map((/** @type {Json} */ offer) => offer.id);
            onState(state, "");
            if (hasNewOffer) onOffer();
        })
            .catch(onRefusal)
            .catch(() => null);
    }
}

/** @param {import("../shared/shell.js").Shell} shell @param {() => void} onOffer */
export async function startShift(shell, onOffer) {
    /** @type {Leaflet} */
    let car;
    shift.addEventListener("change", () => {
        if (!shift.position) return;
        if (!car) showOwnCity(shell);
        car = car ? car.setLatLng(latLng(shift.position)) : pin(shift.position, "car").addTo(shell.cityMap.map);
    });
    followState(onOffer);
    document.addEventListener("visibilitychange", onVisibilityChange);
    if (sessionStorage.getItem("flagfall locating")) locate();
    // A report that hangs must not hold up the next fix.
    for (; ; await sleep(REPORT_MS)) {
        if (performance.now() - queuedAt >= FIX_MS) queueFix();
        report();
    }
}
