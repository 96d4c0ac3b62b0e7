// What a driver's page must still know when it has been closed and opened again.
import { me } from "../shared/session.js";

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
        // The browser's storage is full, and the list is still in memory.
    }
}
