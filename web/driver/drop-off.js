// When a ride ended, which is when Complete was first pressed. That press may not get through for a long while, and the
// rider must not pay for the wait.
import { now } from "../shared/clock.js";
import { when } from "../shared/format.js";
import { ask } from "../shared/forms.js";
import { restoreList, storeList } from "./stored.js";

/** A press so long after the first may mean that the first was a slip, and that the ride went on. */
const SAME_STOP_MS = 60000;
/** A press that has had no answer for so long is held up. */
const ANSWER_MS = 10000;
const STORED = "drop-offs";

/**
 * By trip.
 * @type {Map<string, string>}
 */
const firstPresses = new Map(restoreList(STORED));

/** @param {{id: string}} trip */
export const isHeldUp = ({ id }) => now() - Date.parse(firstPresses.get(id) || "") > ANSWER_MS;

/** @param {string} id of a trip whose press has had its answer */
export function forgetDropOff(id) {
    if (firstPresses.delete(id)) storeList(STORED, [...firstPresses]);
}

/**
 * For a press of Complete. Gives nothing if the driver thinks better of it.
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
            : await ask(
                  `You first pressed Complete at ${when(first)}, so the meter stops then.`,
                  [{ name: "wentOn", label: "The ride went on after that", type: "checkbox" }],
                  "Complete the trip",
                  ({ wentOn }) => (wentOn ? pressed : first)
              );
    if (time) storeList(STORED, [...firstPresses.set(id, time)]);
    return time;
}
