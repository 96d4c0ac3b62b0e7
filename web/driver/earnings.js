// What the driver has taken, by the city's own days.
import { at, get, send, withQuery } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { button, h, live, set } from "../shared/dom.js";
import { actions, billTable, card, row } from "../shared/parts.js";
import { me } from "../shared/session.js";

/** @param {Json} city @param {number} days @returns {Record<string, string>} */
function period(city, days) {
    const today = new Date(now()).toLocaleDateString("sv", { timeZone: city.timezone });
    return {
        city: city.id,
        from: new Date(Date.parse(today) - (days - 1) * 86400000).toISOString().slice(0, 10),
        to: today,
    };
}

/** @param {string} path */
async function download(path) {
    const href = URL.createObjectURL(await (await send("GET", path)).blob());
    set(h("a"), { href, download: "statement.csv" }).click();
    URL.revokeObjectURL(href);
}

/** @param {string} title @param {Json[]} totals one for each currency */
function totalsCard(title, totals) {
    const completed = totals.reduce((sum, each) => sum + each.completed, 0);
    return card(
        row(h("h2", title), h("span.quiet", `${completed} completed`)),
        totals.length ? totals.map(billTable) : h("p.notice", "No fares yet.")
    );
}

/** @type {import("../shared/shell.js").View} */
export function earnings({ city }, signal) {
    const path = at`/v1/statements/${me.sub || ""}`;
    /** @param {string} title @param {number} days */
    const section = (title, days) =>
        live(
            signal,
            15000,
            () => get(path, period(city, days)),
            ({ totals }) => totalsCard(title, totals)
        );
    return [
        section("Today", 1),
        section("The last seven days", 7),
        actions(button("Download the week as CSV", () => download(withQuery(`${path}/csv`, period(city, 7))))),
    ];
}
