// The time as the server has it, since a phone's clock may be wrong.

let aheadMs = 0;

export const now = () => Date.now() + aheadMs;

/**
 * A reply's Date is in whole seconds, and was written at some moment since the call began. The clock is
 * moved no further than it takes to agree with that.
 * @param {Response} reply
 * @param {number} beganAt by this device's clock
 */
export function setClock(reply, beganAt) {
    const written = Date.parse(reply.headers.get("Date") || "");
    if (written) aheadMs = Math.min(Math.max(aheadMs, written - Date.now()), written + 1000 - beganAt);
}

/** @param {string | null} time */
export const hasPassed = (time) => Date.parse(time || "") <= now();
