// The Audit tab, which lists what operators have done.
import { h } from "../shared/ui/dom.js";
import { timeText } from "../shared/ui/format.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { badge, card, row } from "../shared/ui/widgets.js";

/** @param {Json} entry */
function entryCard(entry) {
    const outcome = entry.status === null ? "unknown" : entry.code || "done";
    const body =
        entry.body &&
        Object.keys(entry.body).length > 0 &&
        h("details", h("summary", "What was sent"), h("pre", JSON.stringify(entry.body, null, 1)));
    return card(
        row(h("strong", h("bdi", entry.operator_id)), h("small", timeText(entry.at, "medium")), badge(outcome)),
        h("code", `${entry.method} ${entry.path}`),
        body
    );
}

/** @type {import("../shared/shell.js").View} */
export const audit = (shell, signal) => [
    h("h2", "What operators have done"),
    pagedList(signal, "/v1/audit", {}, "entries", "Nothing yet.", entryCard),
];
