// Reads what a page can do without, such as a route's line or an address. Rides go on while map-svc is down, so these
// calls are not retried, and do not make the page say that it is reconnecting.
import { call, withQuery } from "./client.js";

const SILENCE_MS = 4000;
const ANSWERS_MAX = 100;
const FAILURE_KEPT_MS = 10000;

/** @param {string} path @param {Record<string, Json>} [query] */
export const getOnce = (path, query = {}) =>
    call("GET", withQuery(path, query), undefined, { retryForMs: 0, silenceMs: SILENCE_MS });

/** @param {Parameters<typeof getOnce>} what @returns {Promise<Json>} null if the call fails for any reason */
export const getOptional = (...what) => getOnce(...what).catch(() => null);

/** Remembers the latest answers of getOptional(). A failure is soon forgotten, so that it is asked again. */
export function recentAnswers() {
    /** @type {Map<string, Promise<Json>>} */
    const answers = new Map();
    /** @param {string} key @param {Promise<Json>} answer */
    function put(key, answer) {
        answers.set(key, answer);
        if (answers.size > ANSWERS_MAX) answers.delete(answers.keys().next().value);
        answer.then((value) => value || setTimeout(() => answers.delete(key), FAILURE_KEPT_MS));
        return answer;
    }
    return {
        put,
        /** @param {string} key @param {() => Promise<Json>} ask */
        get: (key, ask) => answers.get(key) || put(key, ask()),
    };
}
