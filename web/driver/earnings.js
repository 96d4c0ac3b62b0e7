// The Earnings tab, which shows the driver's own statements.
import { send, urlPath, withQuery } from "../shared/api/client.js";
import { me } from "../shared/api/session.js";
import { period, statement } from "../shared/trips/statement.js";
import { button, h, set } from "../shared/ui/dom.js";
import { actions } from "../shared/ui/widgets.js";

/** @param {string} path */
async function download(path) {
    const href = URL.createObjectURL(await (await send("GET", path)).blob());
    set(h("a"), { href, download: "statement.csv" }).click();
    URL.revokeObjectURL(href);
}

/** @type {import("../shared/shell.js").View} */
export function earnings({ city }, signal) {
    const id = me.sub || "";
    const week = () => withQuery(urlPath`/v1/statements/${id}/csv`, period(city, 7));
    return [
        statement(signal, id, city, "Today", 1),
        statement(signal, id, city, "The last seven days", 7),
        actions(button("Download the week as CSV", () => download(week()))),
    ];
}
