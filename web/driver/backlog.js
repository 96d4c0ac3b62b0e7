// The GPS fixes that the server has yet to accept. A trip's fare is metered from its fixes, so those are stored, and
// survive a lost network and a closed page.
import { REPORT_FIXES_MAX } from "/shared/constants.js";
import { deliverFixes, sendFix } from "./link.js";
import { restoreList, storeList } from "./storage.js";

const TRIP_FIXES_MAX = 3600;
const STORAGE_NAME = "unsent fixes";

/** A trip's fixes, oldest first. */
let tripFixes = restoreList(STORAGE_NAME);
/**
 * Between trips only the latest fix matters, and it is never stored.
 * @type {Json}
 */
let latestFix = null;
/** @type {Promise<void> | null} */
let sending = null;

/**
 * Queues a fix. When the backlog is full every second fix is dropped, which keeps the whole route in less detail.
 * @param {Json} fix with its `at`
 * @param {boolean} isOfTrip
 */
export function addFix(fix, isOfTrip) {
    latestFix = isOfTrip ? null : fix;
    if (!isOfTrip) return;
    if (tripFixes.length >= TRIP_FIXES_MAX) tripFixes = tripFixes.filter((_, index) => index % 2 === 0);
    tripFixes.push(fix);
    storeList(STORAGE_NAME, tripFixes);
}

export const hasBacklog = () => tripFixes.length > 0;

async function sendAll() {
    while (tripFixes.length) {
        const fixes = tripFixes.slice(0, REPORT_FIXES_MAX);
        if (!(await deliverFixes(fixes))) return;
        tripFixes = tripFixes.filter((fix) => !fixes.includes(fix));
        storeList(STORAGE_NAME, tripFixes);
    }
    if (latestFix) sendFix(latestFix);
    latestFix = null;
}

/** Sends until nothing is left or a report fails. */
export const sendFixes = () => (sending = sending || sendAll().finally(() => (sending = null)));
