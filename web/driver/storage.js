// Keeps lists in the browser's storage, for what the driver's page must still know after it is closed and reopened.
import { me } from "../shared/api/session.js";

/** @param {string} name */
const keyOf = (name) => `flagfall ${name} ${me.sub}`;

/** @param {string} name @returns {Json[]} */
export function restoreList(name) {
    try {
        return JSON.parse(localStorage.getItem(keyOf(name)) || "[]");
    } catch (error) {
        return [];
    }
}

/** @param {string} name @param {Json[]} list */
export function storeList(name, list) {
    try {
        if (list.length) localStorage.setItem(keyOf(name), JSON.stringify(list));
        else localStorage.removeItem(keyOf(name));
    } catch (error) {
        // The browser's storage is full, but the list is still in memory.
    }
}
