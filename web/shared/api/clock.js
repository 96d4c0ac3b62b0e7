// The time as the server has it, since a phone's clock may be wrong.

let aheadMs = 0;

export const now = () => Date.now() + aheadMs;

/**
 * Corrects the clock by a reply's Date header. That is in whole seconds, and was written at some moment during the
 * call, so the clock is moved only as far as it takes to agree with it.
 * @param {Response} reply
 * @param {number} beganAt by this device's clock
 */
export function setClock(reply, beganAt) {
    const written = Date.parse(reply.headers.get("Date") || "");
    if (written) aheadMs = Math.min(Math.max(aheadMs, written - Date.now()), written + 1000 - beganAt);
}

/** @param {string | null} time */
export const hasPassed = (time) => Date.parse(time || "") <= now();
