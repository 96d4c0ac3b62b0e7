// A list that can be paged back through, and keeps its page up to date.
import { get } from "../api/client.js";
import { button, liveElement } from "./dom.js";
import { actions, listOf } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @param {string} path
 * @param {Record<string, Json>} query
 * @param {string} member of the reply that has the items
 * @param {string} none
 * @param {(item: Json, refresh: () => Promise<void>) => Content} draw gives false to leave one out
 * @param {string[]} [turns] the labels of the buttons for the page before and the page after
 */
export function pagedList(signal, path, query, member, none, draw, turns = ["Newer", "Older"]) {
    /** @type {string[]} */
    const cursors = [];
    return liveElement(
        signal,
        3000,
        () => get(path, { ...query, limit: 30, after: cursors[cursors.length - 1] }),
        (page, refresh) => {
            const drawn = page[member].map((/** @type {Json} */ item) => draw(item, refresh)).filter(Boolean);
            return [
                listOf(drawn, none, (each) => each),
                actions(
                    cursors.length > 0 && button(turns[0], () => cursors.pop() && refresh()),
                    page.next && button(turns[1], () => cursors.push(page.next) && refresh())
                ),
            ];
        }
    );
}
