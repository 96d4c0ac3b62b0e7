// A rider's or a driver's call for help. Nothing delays it, and it is sent until it has been taken.
import { at, call, pause } from "./api.js";
import { button, fill, h, set, toast } from "./dom.js";
import { ask } from "./forms.js";
import { here } from "./position.js";
import { me } from "./session.js";

/** Far sooner than other calls, an SOS gives up on a connection that says nothing, and tries another. */
const SILENCE_MS = 8000;
/** A position that comes later than this could reopen an alarm that has been dealt with. */
const POSITION_WAIT_MS = 60000;
const UNSENT = `flagfall unsent SOS ${me.role} ${me.sub}`;

const sosNotice = set(h("div"), { role: "alert" });

/** @typedef {{path: string, note?: string, position?: Point}} Sos */

/** @param {Sos} sos */
async function sendUntilTaken({ path, ...body }) {
    for (; ; await pause(1000)) {
        try {
            return await call("POST", path, body, { silenceMs: SILENCE_MS });
        } catch (/** @type {Json} */ error) {
            if (error.isFinal) throw error;
        }
    }
}

/** @param {Sos} sos */
async function raise(sos) {
    sessionStorage.setItem(UNSENT, JSON.stringify(sos));
    fill(sosNotice, h("p.alarm", "Your SOS has not got through yet, and is being sent. Keep this page open."));
    try {
        await sendUntilTaken(sos);
        fill(sosNotice);
        toast("The dispatcher has been alerted.");
    } catch (/** @type {Json} */ error) {
        fill(sosNotice, h("p.alarm", `Your SOS was refused. Call the emergency services. ${error.message}`));
    }
    sessionStorage.removeItem(UNSENT);
}

/**
 * Shows in the banner how an SOS is getting on, and goes on with one that a reload interrupted.
 * @param {import("./shell.js").Shell} shell
 */
export function watchSos(shell) {
    fill(shell.banner, sosNotice);
    const unsent = sessionStorage.getItem(UNSENT);
    if (unsent) raise(JSON.parse(unsent));
}

/**
 * The browser looks for the position while the form is open. If it is slower than the person, it follows the SOS.
 * @param {string} path
 * @param {Point | undefined} position
 */
function askAndRaise(path, position) {
    const found = position ? Promise.resolve(position) : here().catch(() => undefined);
    found.then((point) => (position = point));
    /** @param {Sos} sos */
    async function raiseAndPlace(sos) {
        const [late] = await Promise.all([Promise.race([found, pause(POSITION_WAIT_MS)]), raise(sos)]);
        if (late && !sos.position) await sendUntilTaken({ path, position: late }).catch(() => null);
    }
    const label = "What is wrong? In danger, call the emergency services too.";
    const submit = (/** @type {Json} */ { note }) => void raiseAndPlace({ path, note, position });
    return ask("Alert the dispatcher", [{ name: "note", label, optional: true }], "Send SOS", submit, "primary.sos");
}

/**
 * @param {string | null} tripId null for whichever trip is under way, or none
 * @param {() => Point | undefined} [knownPosition]
 */
export const sosButton = (tripId, knownPosition = () => undefined) =>
    button("SOS", () => askAndRaise(tripId ? at`/v1/trips/${tripId}/sos` : "/v1/sos", knownPosition()), "danger.sos");
