// A list that can be paged back through, and keeps its page up to date.
import { get } from "../shared/api.js";
import { button, live } from "../shared/dom.js";
import { actions, listOf } from "../shared/parts.js";

/**
 * @param {AbortSignal} signal
 * @param {string} path
 * @param {Record<string, Json>} query
 * @param {string} member of the reply that has the items
 * @param {string} none
 * @param {(item: Json) => Content} draw
 */
export function paged(signal, path, query, member, none, draw) {
    /** @type {string[]} */
    const cursors = [];
    return live(
        signal,
        3000,
        () => get(path, { ...query, limit: 30, after: cursors[cursors.length - 1] }),
        (page, refresh) => [
            listOf(page[member], none, draw),
            actions(
                cursors.length > 0 && button("Newer", () => cursors.pop() && refresh()),
                page.next && button("Older", () => cursors.push(page.next) && refresh())
            ),
        ]
    );
}
