// Books a ride for a telephone caller, and then shows the trip.
import { bookingView } from "../shared/trips/booking.js";
import { tripView } from "./trip.js";

/** @type {import("../shared/shell.js").View} */
export const booking = (shell, signal) => bookingView(shell, signal, (trip) => shell.show(tripView(trip.id)));
