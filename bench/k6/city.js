// The benchmarks' city, in the middle of the Atlantic, and the places in it.
import { call, callAll, operator, request } from "./api.js";

/** @typedef {import("./api.js").Person} Person */

export const centre = { lat: 45, lon: -30 };

/**
 * Evenly spread over 20 by 20 km, and never the same twice.
 * @param {number} number
 */
export function spot(number) {
    const [north, east] = [0.7548776662, 0.569840291].map((step) => ((number * step) % 1) - 0.5);
    return { lat: centre.lat + 0.18 * north, lon: centre.lon + 0.254 * east };
}

/**
 * Places over 200 m apart and far from any spot, so that a search finds only its own drivers.
 * @param {number} number
 */
export function stand(number) {
    return { lat: 44.81 + 0.002 * Math.floor(number / 8), lon: -29.73 + 0.003 * (number % 8) };
}

/** @param {object} [dispatch] */
export function addCity(dispatch) {
    const [west, east, south, north] = [-30.3, -29.7, 44.8, 45.2];
    const corners = [[west, south], [east, south], [east, north], [west, north], [west, south]];
    call(operator, "PUT", "/v1/cities/bench", {
        name: "Benchmark",
        currency: "USD",
        timezone: "UTC",
        dispatch: { radius_m: 100, max_radius_m: 100, offer_s: 60, ...dispatch },
        tariff: { base: 250, per_km: 150, per_minute: 40, minimum: 500 },
        boundary: { type: "Polygon", coordinates: [corners] },
    });
}

export function removeCity() {
    for (const status of ["searching", "accepted", "arrived", "in_progress"]) {
        for (let more = true; more; ) {
            /** @type {{trips: {id: string}[], next: string | null}} */
            const page = call(operator, "GET", `/v1/trips?city=bench&status=${status}&limit=50`);
            for (const trip of page.trips) call(operator, "POST", `/v1/trips/${trip.id}/cancel`);
            more = page.next !== null;
        }
    }
    call(operator, "DELETE", "/v1/cities/bench");
}

/**
 * @param {Person[]} drivers
 * @param {boolean} online
 */
export function setOnline(drivers, online) {
    callAll(drivers.map((driver) => request(driver, "PUT", "/v1/drivers/me", { online })));
}
