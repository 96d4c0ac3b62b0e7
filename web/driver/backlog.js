// The fixes that the service has yet to take. Those of a trip are its meter, so they outlast a lost network and a
// closed page.
import { REPORT_FIXES_MAX } from "/shared/constants.js";
import { call } from "../shared/api.js";
import { restoreList, storeList } from "./stored.js";

const KEPT_MAX = 3600;
const STORED = "unsent fixes";

/** A trip's fixes, oldest first. */
let kept = restoreList(STORED);
/**
 * Between trips only the latest fix matters, and it is never stored.
 * @type {Json}
 */
let passing = null;
/** @type {Promise<Json> | null} */
let sending = null;

/**
 * At the limit every other fix goes, which keeps the whole way in less detail.
 * @param {Json} fix with its `at`
 * @param {boolean} isOfTrip
 */
export function addFix(fix, isOfTrip) {
    passing = isOfTrip ? null : fix;
    if (!isOfTrip) return;
    if (kept.length >= KEPT_MAX) kept = kept.filter((_, index) => index % 2 === 0);
    kept.push(fix);
    storeList(STORED, kept);
}

export const hasBacklog = () => kept.length > 0;

async function sendAll() {
    let reply = null;
    while (kept.length || passing) {
        const fixes = [...kept, passing].filter(Boolean).slice(0, REPORT_FIXES_MAX);
        passing = fixes.includes(passing) ? null : passing;
        reply = await call("POST", "/v1/locations", fixes, { patienceMs: 0 }).catch(() => ({}));
        if (!("accepted" in reply)) break;
        kept = kept.filter((fix) => !fixes.includes(fix));
        storeList(STORED, kept);
    }
    return reply;
}

/**
 * Sends until nothing is left or a report fails. Gives the last reply, which is empty after a failure, or null if
 * there was nothing to send.
 * @returns {Promise<Json>}
 */
export const sendFixes = () => (sending = sending || sendAll().finally(() => (sending = null)));
