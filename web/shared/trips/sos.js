// Sends a rider's or a driver's SOS. Nothing delays it, and it is retried until the server has accepted it.
import { call, sleep, urlPath } from "../api/client.js";
import { me } from "../api/session.js";
import { browserPosition } from "../map/position.js";
import { button, fill, h, set, toast } from "../ui/dom.js";
import { formDialog } from "../ui/forms.js";

/** An SOS abandons a silent connection and tries another much sooner than other calls do. */
const SILENCE_MS = 8000;
/** A position that comes later than this could reopen an alarm that has been dealt with. */
const POSITION_WAIT_MS = 60000;
const UNSENT = `flagfall unsent SOS ${me.role} ${me.sub}`;

const sosNotice = set(h("div"), { role: "alert" });

/** @typedef {{path: string, note?: string, position?: Point}} Sos */

/** @param {Sos} sos */
async function sendUntilTaken({ path, ...body }) {
    for (; ; await sleep(1000)) {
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
 * Shows an SOS's progress in the banner, and resumes one that a reload interrupted.
 * @param {import("../shell.js").Shell} shell
 */
export function watchSos(shell) {
    fill(shell.banner, sosNotice);
    const unsent = sessionStorage.getItem(UNSENT);
    if (unsent) raise(JSON.parse(unsent));
}

/**
 * The browser looks for the position while the form is open. If the user is quicker, the SOS goes without it, and the
 * position is sent afterwards.
 * @param {string} path
 * @param {Point | undefined} position
 */
function askAndRaise(path, position) {
    const found = position ? Promise.resolve(position) : browserPosition().catch(() => undefined);
    found.then((point) => (position = point));
    /** @param {Sos} sos */
    async function raiseAndPlace(sos) {
        const [late] = await Promise.all([Promise.race([found, sleep(POSITION_WAIT_MS)]), raise(sos)]);
        if (late && !sos.position) await sendUntilTaken({ path, position: late }).catch(() => null);
    }
    const label = "What is wrong? In danger, call the emergency services too.";
    const submit = (/** @type {Json} */ { note }) => void raiseAndPlace({ path, note, position });
    return formDialog(
        "Alert the dispatcher",
        [{ name: "note", label, optional: true }],
        "Send SOS",
        submit,
        "primary.sos"
    );
}

/**
 * @param {string | null} tripId null for whichever trip is under way, or none
 * @param {() => Point | undefined} [knownPosition]
 */
export const sosButton = (tripId, knownPosition = () => undefined) =>
    button(
        "SOS",
        () => askAndRaise(tripId ? urlPath`/v1/trips/${tripId}/sos` : "/v1/sos", knownPosition()),
        "danger.sos"
    );
