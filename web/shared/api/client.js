// The client of the public API. Its calls and streams retry, so that they survive a restart or a lost connection.
import { PAGE_LIMIT_MAX } from "/shared/constants.js";
import { humanize } from "../ui/format.js";
import { setClock } from "./clock.js";
import { signOut, token } from "./session.js";

const RETRY_FOR_MS = 20000;
/** A connection that is silent for this long is dead, as after a change of network. A stream's heartbeat is 15 s. */
const SILENCE_MS = 35000;
/** A PUT may carry a city's boundary, which takes the server a long time to process. */
const PUT_SILENCE_MS = 130000;
const KEY_KEPT_MS = 600000;

/**
 * Messages for the refusals whose own `detail` is written for a programmer.
 * @type {Record<string, string>}
 */
const FRIENDLY_MESSAGES = {
    suspended: "An operator has suspended you.",
    trip_changed: "The trip has changed since it was shown, so nothing was done. Look at it again.",
    precondition_failed:
        "Somebody else has changed this since you opened it, so nothing was saved. Close it, and open it again " +
        "to see their change.",
};

/** @typedef {{retryForMs?: number, silenceMs?: number, headers?: Record<string, string>}} CallOptions */

export class Refusal extends Error {
    /** @param {Json} problem */
    constructor(problem) {
        const faults = (problem.errors || []).map(
            (/** @type {Json} */ each) => `${humanize(each.field || "it")} ${each.message}.`
        );
        super(
            faults.join(" ") || FRIENDLY_MESSAGES[problem.code] || problem.detail || "The service cannot be reached."
        );
        this.code = problem.code;
        /** Whether it was the request that was at fault, so that trying again is of no use. */
        this.isFinal = problem.status < 500 && problem.code !== "request_timeout";
    }
}

/** Whatever is waiting to try again: calls, streams and the driver's link. */
const retrying = new Set();

/** @param {object} who @param {boolean} isRetrying */
export function setRetrying(who, isRetrying) {
    retrying[isRetrying ? "add" : "delete"](who);
    document.body.classList.toggle("reconnecting", retrying.size > 0);
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * A template tag for a URL's path. It escapes each value, so that the value stays within one segment.
 * @param {TemplateStringsArray} parts
 * @param {string[]} values
 */
export function urlPath(parts, ...values) {
    return parts.reduce((path, part, index) => path + encodeURIComponent(values[index - 1]) + part);
}

/**
 * A timer whose signal aborts unless it is reset within each `ms`.
 * @param {number} ms
 */
function watchdog(ms) {
    const controller = new AbortController();
    let timer = 0;
    function reset() {
        clearTimeout(timer);
        timer = setTimeout(() => controller.abort(), ms);
    }
    reset();
    return { signal: controller.signal, reset, abort: () => controller.abort() };
}

/** @param {string} path @param {RequestInit} options @returns {Promise<Response | null>} null if it may be retried */
async function attempt(path, options) {
    const headers = { Authorization: `Bearer ${token}`, ...options.headers };
    const beganAt = Date.now();
    const reply = await fetch(path, { ...options, headers, cache: "no-store" }).catch(() => null);
    if (reply) setClock(reply, beganAt);
    if (reply && reply.status === 401) signOut(true);
    if (!reply || reply.status === 503 || reply.status === 429) return null;
    if (!reply.ok) throw new Refusal(await reply.json().catch(() => ({})));
    return reply;
}

/**
 * The idempotency keys of the POSTs that got no answer, by request. If the user tries one again, it gets the same key.
 * @type {Map<string, string>}
 */
const unansweredKeys = new Map();

/** @param {string} path @param {RequestInit} options @param {CallOptions} limits */
async function attemptUntilAnswered(path, options, { retryForMs = RETRY_FOR_MS, silenceMs = SILENCE_MS }) {
    try {
        for (const end = performance.now() + retryForMs; ; await sleep(500 + 500 * Math.random())) {
            const { signal } = watchdog(options.method === "PUT" ? PUT_SILENCE_MS : silenceMs);
            const reply = await attempt(path, { ...options, signal });
            if (reply || performance.now() >= end) return reply;
            setRetrying(options, true);
        }
    } finally {
        setRetrying(options, false);
    }
}

/**
 * Sends a request, and retries it under the same idempotency key, so that a write happens only once.
 * @param {string} method
 * @param {string} path
 * @param {Json} [body]
 * @param {CallOptions} [options]
 */
export async function send(method, path, body, options = {}) {
    const text = JSON.stringify(body);
    const request = `${method} ${path} ${text}`;
    const key = unansweredKeys.get(request) || crypto.getRandomValues(new Uint32Array(4)).join("-");
    unansweredKeys.delete(request);
    const headers = { "Idempotency-Key": key, ...options.headers };
    const reply = await attemptUntilAnswered(path, { method, headers, body: text }, options);
    if (reply) return reply;
    if (method === "POST") {
        unansweredKeys.set(request, key);
        setTimeout(() => unansweredKeys.delete(request), KEY_KEPT_MS);
    }
    throw new Refusal(method === "GET" ? {} : { detail: "No answer came, so it may have happened. Try again." });
}

/** @param {Parameters<typeof send>} what @returns {Promise<Json>} */
export async function call(...what) {
    const reply = await send(...what);
    return reply.status === 204 ? null : reply.json();
}

/**
 * Adds a query to a path, leaving out the empty values.
 * @param {string} path
 * @param {Record<string, Json>} query
 */
export function withQuery(path, query) {
    const pairs = Object.entries(query).filter(([, value]) => value || value === 0);
    return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @param {string} path @param {Record<string, Json>} [query] */
export const get = (path, query = {}) => call("GET", withQuery(path, query));

/**
 * Every item of a list, however many pages it has.
 * @param {string} path
 * @param {string} member of the reply that has the items
 * @param {CallOptions} [options]
 */
export async function getAll(path, member, options) {
    const items = [];
    for (let page = /** @type {Json} */ ({ next: "" }); page.next !== null;) {
        page = await call("GET", withQuery(path, { limit: PAGE_LIMIT_MAX, after: page.next }), undefined, options);
        items.push(...page[member]);
    }
    return items;
}

/**
 * Reads something that is about to be changed. Pass `unchanged` to the write, and it is refused if somebody else has
 * changed the item meanwhile.
 * @param {string} path
 * @returns {Promise<{item: Json, unchanged: CallOptions}>}
 */
export async function getToEdit(path) {
    const reply = await send("GET", path);
    return { item: await reply.json(), unchanged: { headers: { "If-Match": reply.headers.get("ETag") || "*" } } };
}

/** @param {string} path @param {Json} [body] */
export const post = (path, body) => call("POST", path, body);

/** @type {Map<string, Promise<string>>} */
const names = new Map();

/**
 * The name or title of the item at a path. Each is fetched only once.
 * @param {string} path
 * @param {string} otherwise
 */
export function nameOf(path, otherwise) {
    if (!names.has(path))
        names.set(
            path,
            get(path).then(
                (item) => item.name || item.title,
                (error) => {
                    if (!error.code) names.delete(path);
                    return otherwise;
                }
            )
        );
    return /** @type {Promise<string>} */ (names.get(path));
}

/**
 * A handler for catch() that turns `not_found` into null, and throws any other error again.
 * @param {Json} error
 */
export function nullIfNotFound(error) {
    if (error.code === "not_found") return null;
    throw error;
}

/** @param {Response} reply @param {() => void} onBytes @param {(fields: Record<string, string>) => void} onEvent */
async function readEvents(reply, onBytes, onEvent) {
    const reader = /** @type {ReadableStream} */ (reply.body).pipeThrough(new TextDecoderStream()).getReader();
    for (let text = "", part; !(part = await reader.read()).done;) {
        onBytes();
        const blocks = (text + part.value).split("\n\n");
        text = blocks.pop() || "";
        for (const block of blocks) {
            const lines = block.split("\n").map((line) => [line.split(":")[0], line.slice(line.indexOf(":") + 2)]);
            if (block.includes("data: ")) onEvent(Object.fromEntries(lines));
        }
    }
}

/**
 * Follows a stream of server-sent events until it ends or the signal aborts. EventSource is not used, because it cannot
 * send the token.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(name: string, data: Json) => void} onEvent
 */
export async function followStream(path, signal, onEvent) {
    /** @type {Record<string, string>} */
    const headers = {};
    let hangUp = () => {};
    signal.addEventListener("abort", () => hangUp());
    try {
        for (; !signal.aborted; await sleep(500)) {
            const timeout = watchdog(SILENCE_MS);
            hangUp = timeout.abort;
            const reply = await attempt(path, { headers, signal: timeout.signal });
            setRetrying(headers, !reply && !signal.aborted);
            if (!reply) continue;
            if (reply.status === 204) return;
            await readEvents(reply, timeout.reset, (fields) => {
                if (fields.id) headers["Last-Event-ID"] = fields.id;
                onEvent(fields.event, JSON.parse(fields.data));
            }).catch(() => null);
        }
    } finally {
        setRetrying(headers, false);
    }
}
