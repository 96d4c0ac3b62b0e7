// Books a ride at a stand, and waits until the drivers there have been offered it.
import { call, callAll, operator, request } from "./api.js";
import { centre } from "./city.js";
import { waitFor } from "./plan.js";

/**
 * @param {import("./api.js").Person} rider
 * @param {import("./api.js").Person[]} drivers
 * @param {{lat: number, lon: number}} pickup
 * @returns {{trip: string, offers: string[]}} ids, with the offers in the order of the drivers
 */
export function bookAndAwaitOffers(rider, drivers, pickup) {
    /** @returns {{offers: {id: string, trip_id: string}[], trips: object[]}[]} */
    const report = () => callAll(drivers.map((driver) => request(driver, "POST", "/v1/locations", pickup)));
    const nearby = `/v1/nearby?lat=${pickup.lat}&lon=${pickup.lon}&radius_m=50&limit=500`;
    waitFor("the drivers to be free", () => {
        const isIdle = report().every(({ offers, trips }) => offers.length + trips.length === 0);
        return isIdle && call(operator, "GET", nearby).drivers.length === drivers.length;
    });

    const ride = { pickup, dropoff: centre };
    const quote = call(rider, "POST", "/v1/quotes", ride);
    const trip = call(rider, "POST", "/v1/ride-requests", { ...ride, quote_id: quote.id }).id;
    return waitFor("an offer to every driver", () => {
        const offers = report().flatMap((news) => news.offers.filter((offer) => offer.trip_id === trip));
        return offers.length === drivers.length && { trip, offers: offers.map(({ id }) => id) };
    });
}
