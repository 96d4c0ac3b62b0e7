// Shows what a driver has earned. Days are those of the city's time zone.
import { get, urlPath } from "../api/client.js";
import { now } from "../api/clock.js";
import { h, liveElement } from "../ui/dom.js";
import { billTable, card, row } from "../ui/widgets.js";

/** @param {Json} city @param {number} days up to today @returns {Record<string, string>} */
export function period(city, days) {
    const today = new Date(now()).toLocaleDateString("sv", { timeZone: city.timezone });
    return {
        city: city.id,
        from: new Date(Date.parse(today) - (days - 1) * 86400000).toISOString().slice(0, 10),
        to: today,
    };
}

/** @param {string} title @param {Json[]} totals one for each currency */
function totalsCard(title, totals) {
    const completed = totals.reduce((sum, each) => sum + each.completed, 0);
    return card(
        row(h("h2", title), h("span.quiet", `${completed} completed`)),
        totals.length ? totals.map(billTable) : h("p.notice", "No fares yet.")
    );
}

/**
 * @param {AbortSignal} signal
 * @param {string} driverId
 * @param {Json} city
 * @param {string} title
 * @param {number} days
 */
export const statement = (signal, driverId, city, title, days) =>
    liveElement(
        signal,
        15000,
        () => get(urlPath`/v1/statements/${driverId}`, period(city, days)),
        ({ totals }) => totalsCard(title, totals)
    );
