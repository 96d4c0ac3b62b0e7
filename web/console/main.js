// Starts the dispatcher's console.
import { inCity, openShell } from "../shared/shell.js";
import { h, set } from "../shared/ui/dom.js";
import { watchAlarms } from "./alarms.js";
import { audit } from "./audit.js";
import { cities } from "./cities.js";
import { driverView } from "./driver.js";
import { drivers } from "./drivers.js";
import { watchFleet } from "./fleet.js";
import { market } from "./market.js";
import { overview } from "./overview.js";
import { allowButton } from "./siren.js";
import { tripEntry, tripView } from "./trip.js";
import { trips } from "./trips.js";

const tabs = {
    /** @type {import("../shared/shell.js").View} */
    Now: (shell, signal) => (shell.city ? overview : cities)(shell, signal),
    Trips: inCity(trips),
    Drivers: inCity(drivers),
    Cities: cities,
    Market: market,
    Audit: audit,
};

openShell("operator", tabs, {
    extras: [allowButton, set(h("a", "API reference"), { href: "/reference/", target: "_blank" })],
    watch: watchAlarms,
    start: (shell) => watchFleet(shell, { driver: (id) => driverView(id, tripEntry), trip: tripView }),
});
