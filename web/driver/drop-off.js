// Remembers when a ride ended, which is when Complete was first pressed. That request may not get through for a long
// while, and the rider must not pay for the wait.
import { now } from "../shared/api/clock.js";
import { timeText } from "../shared/ui/format.js";
import { formDialog } from "../shared/ui/forms.js";
import { restoreList, storeList } from "./storage.js";

/**
 * A press this long after the first may mean that the first was a mistake and the ride went on, so the driver is asked.
 */
const SAME_STOP_MS = 60000;
/** After this long without an answer, the driver is warned that the trip is still open. */
const ANSWER_MS = 10000;
const STORAGE_NAME = "drop-offs";

/**
 * The time of the first press of Complete, by trip id.
 * @type {Map<string, string>}
 */
const firstPresses = new Map(restoreList(STORAGE_NAME));

/** @param {{id: string}} trip */
export const isHeldUp = ({ id }) => now() - Date.parse(firstPresses.get(id) || "") > ANSWER_MS;

/** @param {string} id of a trip whose press has had its answer */
export function forgetDropOff(id) {
    if (firstPresses.delete(id)) storeList(STORAGE_NAME, [...firstPresses]);
}

/**
 * The drop-off time to send with a press of Complete, or undefined if the driver backs out.
 * @param {string} id of the trip
 * @returns {Promise<string | undefined>}
 */
export async function dropOffTime(id) {
    const pressed = new Date(now()).toISOString();
    const first = firstPresses.get(id) || pressed;
    /** @type {string | undefined} */
    const time =
        now() - Date.parse(first) < SAME_STOP_MS
            ? first
            : await formDialog(
                  `You first pressed Complete at ${timeText(first)}, so the meter stops then.`,
                  [{ name: "wentOn", label: "The ride went on after that", type: "checkbox" }],
                  "Complete the trip",
                  ({ wentOn }) => (wentOn ? pressed : first)
              );
    if (time) storeList(STORAGE_NAME, [...firstPresses.set(id, time)]);
    return time;
}
