// The driver's page.
import { inCity, openShell } from "../shared/shell.js";
import { sosButton, watchSos } from "../shared/sos.js";
import { earnings } from "./earnings.js";
import { currentPosition, startShift } from "./shift.js";
import { work } from "./work.js";

/**
 * An offer lasts for seconds, so it comes before whatever the driver was reading.
 * @param {import("../shared/shell.js").Shell} shell
 */
function announceOffer(shell) {
    shell.show(work);
    const { userActivation } = /** @type {Json} */ (navigator);
    if (navigator.vibrate && (!userActivation || userActivation.hasBeenActive)) navigator.vibrate(300);
}

openShell(
    "driver",
    { Work: work, Earnings: inCity(earnings) },
    {
        extras: sosButton(null, currentPosition),
        watch: watchSos,
        start: (shell) => startShift(shell, () => announceOffer(shell)),
    }
);
