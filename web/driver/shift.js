// What goes on whichever tab is open: following the driver's state, and reporting the position.
import { absent, call, follow, get, pause } from "../shared/api.js";
import { latLng, pin } from "../shared/chart.js";
import { now } from "../shared/clock.js";
import { whyNoPosition } from "../shared/position.js";
import { addFix, hasBacklog, sendFixes } from "./backlog.js";

const REPORT_MS = 3000;
/** The least time between two fixes of a trip that the GPS gives. */
const FIX_MS = 1000;
/** A moving car's GPS that has said nothing for so long has lost the sky, as in a tunnel. */
const GPS_SILENCE_MS = 5000;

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

/**
 * What the browser last said, or null once that is not to be relied on.
 * @type {Json}
 */
let fix = null;
let [heardAt, notedAt] = [0, -Infinity];
let watch = 0;
let isByHand = false;

const isOnTrip = () => Boolean(shift.state) && shift.state.trips.length > 0;

/** A browser tells of a position only when it changes, so a standing car's last one still holds. */
function isCurrent() {
    if (!fix || isByHand) return Boolean(fix);
    return performance.now() - heardAt < GPS_SILENCE_MS || !(fix.speed_mps > 2 || document.hidden);
}

export const currentPosition = () => (isCurrent() ? shift.position : undefined);

/** Dates the position as it is now, for the next report. */
function noteFix() {
    if (!isCurrent() || !shift.state || !(shift.state.online || isOnTrip())) return;
    notedAt = performance.now();
    addFix({ ...fix, at: new Date(now()).toISOString() }, isOnTrip());
}

async function report() {
    shift.reply = (await sendFixes()) || shift.reply;
    tell();
}

/**
 * Sends the position as it is now, and all that came before it. Says whether that was done in time.
 * @param {number} withinMs
 */
export async function catchUp(withinMs) {
    let isLate = false;
    const deadline = pause(withinMs).then(() => (isLate = true));
    noteFix();
    while (!isLate) {
        await Promise.race([report(), deadline]);
        if (!hasBacklog()) return true;
        await pause(500);
    }
    return false;
}

/** @param {Json} given */
function take(given) {
    [fix, heardAt] = [given, performance.now()];
    const isFirst = !shift.position;
    Object.assign(shift, { position: { lat: fix.lat, lon: fix.lon }, fault: "" });
    tell();
    if (isFirst || (isOnTrip() && heardAt - notedAt >= FIX_MS)) noteFix();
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
            [fix, shift.fault] = [null, whyNoPosition(error)];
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

/** A hidden page is told of no position, and must not pass the last one off as new, then or on its return. */
function onVisibilityChange() {
    if (isByHand) keepScreenOn();
    else if (document.hidden) fix = null;
    else if (shift.isLocating) locate();
}

/** @param {import("../shared/shell.js").Shell} shell */
async function showOwnCity(shell) {
    const { city } = await get("/v1/places", shift.position).catch(() => ({}));
    if (city && !(shell.city && shell.city.id === city)) await shell.choose(city);
    shell.chart.map.panInside(latLng(/** @type {Point} */ (shift.position)), { padding: [60, 60] });
}

/** @param {Json} state @param {string} refusal */
function takeState(state, refusal) {
    Object.assign(shift, { state, refusal });
    // A trip's meter must run, though the page was opened afresh and nobody has pressed anything.
    if (isOnTrip() && !shift.isLocating) locate();
    tell();
}

/**
 * A suspended driver may still read their trip, and its meter runs for as long as the rider is aboard.
 * @param {Json} error
 */
async function takeRefusal(error) {
    shift.refusal = error.message;
    tell();
    const trip = await get("/v1/trips/current").catch(absent);
    takeState({ online: false, trips: trip ? [trip] : [] }, error.message);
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
            takeState(state, "");
            if (isNews) onOffer();
        })
            .catch(takeRefusal)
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
        car = car ? car.setLatLng(latLng(shift.position)) : pin(shift.position, "car").addTo(shell.chart.map);
    });
    followState(onOffer);
    document.addEventListener("visibilitychange", onVisibilityChange);
    if (sessionStorage.getItem("flagfall locating")) locate();
    // A report that hangs must not hold up the next fix.
    for (; ; await pause(REPORT_MS)) {
        if (performance.now() - notedAt >= FIX_MS) noteFix();
        report();
    }
}
