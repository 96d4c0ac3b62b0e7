// The work that goes on whichever tab is open: following the driver's state, and reporting the car's position.
import { call, get, nullIfNotFound, setRetrying, sleep } from "../shared/api/client.js";
import { now } from "../shared/api/clock.js";
import { latLng, pin } from "../shared/map/city-map.js";
import { whyNoPosition } from "../shared/map/position.js";
import { addFix, hasBacklog, sendFixes } from "./backlog.js";
import { followLink, hurryLink } from "./link.js";

const REPORT_MS = 3000;
/** During a trip, fixes from the GPS are queued no more often than this. */
const FIX_MS = 1000;
/** If a moving car's GPS is silent for this long it has lost its signal, as in a tunnel. */
const GPS_SILENCE_MS = 5000;
/** How often the page reads what the link does not tell, such as that the driver went offline on another phone. */
const READ_MS = 30000;

export const shift = Object.assign(new EventTarget(), {
    /**
     * The driver's state as it was last read, with the work that has been pushed since.
     * @type {Json}
     */
    state: null,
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

/**
 * The work that was pushed last, or null while the link cannot tell it.
 * @type {Json}
 */
let pushed = null;
let isLinkLost = false;
/** When the state was last asked for or changed. The reply to an earlier read is out of date. */
let askedAt = -Infinity;
let isReading = false;
let onOffer = () => {};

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

/**
 * Sends the present position and the whole backlog. Returns whether that was done in time.
 * @param {number} withinMs
 */
export async function flushFixes(withinMs) {
    let isLate = false;
    const deadline = sleep(withinMs).then(() => (isLate = true));
    queueFix();
    hurryLink();
    while (!isLate) {
        await Promise.race([sendFixes(), deadline]);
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
    if (isFirst) sendFixes();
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
    const state = await call("PUT", "/v1/drivers/me", { online, vehicle });
    askedAt = performance.now();
    if (online && !shift.isLocating) locate();
    onState(state, "");
}

/** @param {Point | null} home towards which the driver wants trips, or null for any direction */
export async function setHome(home) {
    const state = await call(home ? "PUT" : "DELETE", "/v1/drivers/me/home", home || undefined);
    askedAt = performance.now();
    onState(state, "");
}

/** A hidden page gets no positions, so the last fix is dropped. Otherwise it would be reported as if it were new. */
function onVisibilityChange() {
    if (!document.hidden) hurryLink();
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

/** @param {Json} state @returns {string[]} */
const offerIds = (state) => ((state && state.offers) || []).map((/** @type {Json} */ offer) => offer.id);

/**
 * Pushed work overrides that of a state that was read, because only the link would tell of a later change.
 * @param {Json} state
 * @param {string} refusal
 */
function onState(state, refusal) {
    const offered = offerIds(shift.state);
    if (shift.refusal && !refusal) hurryLink();
    Object.assign(shift, { state: state && { ...state, ...pushed }, refusal });
    setRetrying(shift, isLinkLost && !refusal);
    // A trip's meter must run, even if the page was opened afresh and nobody has pressed anything.
    if (isOnTrip() && !shift.isLocating) locate();
    notifyChange();
    if (offerIds(shift.state).some((id) => !offered.includes(id))) onOffer();
}

/**
 * A suspended driver may still read their trip, and its meter runs for as long as the rider is aboard.
 * @param {Json} error
 */
async function onRefusal(error) {
    if (!error.isFinal) return;
    onState(shift.state, error.message);
    const trip = await get("/v1/trips/current").catch(nullIfNotFound);
    onState({ online: false, trips: trip ? [trip] : [] }, error.message);
}

/**
 * Reads whether the driver is online, and their vehicle. While the link is lost this brings their work too, so that a
 * trip can go on. It also finds an expired token or a suspension, since a browser hides why a link was refused.
 */
async function readState() {
    if (isReading) return;
    const beganAt = (askedAt = performance.now());
    isReading = true;
    await get("/v1/drivers/me")
        .then((state) => beganAt === askedAt && onState(state, ""), onRefusal)
        .catch(() => null);
    isReading = false;
}

/** @param {Json} work from the link, or null */
function onWork(work) {
    const wasLost = isLinkLost;
    const { offers, trips, stops, queues, advice } = work || /** @type {Json} */ ({});
    pushed = work && { offers, trips, stops: stops || [], queues, advice };
    isLinkLost = !work;
    onState(shift.state, shift.refusal);
    if (isLinkLost === wasLost) return;
    if (isLinkLost) readState();
    else sendFixes();
}

/** @param {import("../shared/shell.js").Shell} shell @param {() => void} announceOffer */
export async function startShift(shell, announceOffer) {
    /** @type {Leaflet} */
    let car;
    shift.addEventListener("change", () => {
        if (!shift.position) return;
        if (!car) showOwnCity(shell);
        car = car ? car.setLatLng(latLng(shift.position)) : pin(shift.position, "car").addTo(shell.cityMap.map);
    });
    onOffer = announceOffer;
    followLink(onWork);
    document.addEventListener("visibilitychange", onVisibilityChange);
    if (sessionStorage.getItem("flagfall locating")) locate();
    // A report that hangs must not hold up the next fix.
    for (; ; await sleep(REPORT_MS)) {
        if (isLinkLost || shift.refusal || !shift.state || performance.now() - askedAt >= READ_MS) readState();
        if (performance.now() - queuedAt >= FIX_MS) queueFix();
        sendFixes();
    }
}
