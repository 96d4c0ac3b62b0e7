// Starts the driver's page.
import { inCity, openShell } from "../shared/shell.js";
import { sosButton, watchSos } from "../shared/trips/sos.js";
import { bookings } from "./bookings.js";
import { earnings } from "./earnings.js";
import { currentPosition, shift, startShift } from "./shift.js";
import { isWorkShown, work } from "./work.js";

/**
 * Switches to the Work tab and vibrates. An offer lasts only seconds, so it interrupts whatever the driver was reading.
 * @param {import("../shared/shell.js").Shell} shell
 */
function announceOffer(shell) {
    // Showing the tab afresh would scroll it, and take the buttons of the stops from under the driver's finger.
    if (!isWorkShown() || shift.state.stops.length === 0) shell.show(work);
    const { userActivation } = /** @type {Json} */ (navigator);
    if (navigator.vibrate && (!userActivation || userActivation.hasBeenActive)) navigator.vibrate(300);
}

/**
 * A page that was opened during a suspension could not read its city, so it does that once the suspension is lifted.
 * @param {import("../shared/shell.js").Shell} shell
 */
function start(shell) {
    let wasRefused = false;
    shift.addEventListener("change", () => {
        if (shell.city || wasRefused === Boolean(shift.refusal)) return;
        wasRefused = !wasRefused;
        if (wasRefused) shell.show(work);
        else shell.choose().catch(() => (wasRefused = true));
    });
    startShift(shell, () => announceOffer(shell));
}

openShell(
    "driver",
    { Work: work, Bookings: inCity(bookings), Earnings: inCity(earnings) },
    { extras: sosButton(null, currentPosition), watch: watchSos, start }
);
