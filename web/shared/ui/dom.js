// Builds and updates elements. Every string becomes a text node, so nothing that a user typed is ever parsed as HTML.
import { Refusal, sleep } from "../api/client.js";
import { controlName, press } from "./press-guard.js";

/** @param {Content} content @returns {(Node | string)[]} */
function nodes(content) {
    if (Array.isArray(content)) return content.flatMap(nodes);
    if (content instanceof Node) return [content];
    return content || content === 0 ? [String(content)] : [];
}

/** @param {string} name a tag and its classes, as in "p.quiet" @param {Content[]} content */
export function h(name, ...content) {
    const [tag, ...classes] = name.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    element.append(...nodes(content));
    return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, Json>} attributes those that are false or undefined are left out
 */
export function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
    }
    return element;
}

/**
 * Gives an element a key, such as its item's id, which tells its buttons apart from the same buttons of its neighbours.
 * @param {string} key
 * @param {HTMLElement} element
 */
export const keyed = (key, element) => set(element, { "data-key": key });

/**
 * Replaces what an element holds. The focus stays on the same control, if that is still there.
 * @param {HTMLElement} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const focusedName = element.contains(focused) && controlName(focused);
    element.replaceChildren(...nodes(content));
    if (!focusedName) return;
    const controls = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button, input, select")]);
    const same = controls.find((control) => control === focused || controlName(control) === focusedName);
    if (same) same.focus({ preventScroll: true });
}

/** @type {WeakMap<HTMLElement, () => Content>} */
const latestDraws = new WeakMap();

/**
 * As fill(), for an update that the user did not ask for. It waits while a control is held down, because replacing that
 * control would lose the click.
 * @param {HTMLElement} element
 * @param {() => Content} draw
 */
export async function redraw(element, draw) {
    latestDraws.set(element, draw);
    while (element.querySelector("a:active, button:active")) await sleep(50);
    if (latestDraws.get(element) === draw) fill(element, draw());
}

/** @param {Json} error */
export const errorNotice = (error) => set(h("p.notice.bad", error.message), { role: "alert" });

/** @param {string} text @param {boolean} [isBad] */
export function toast(text, isBad) {
    const note = h(isBad ? "p.toast.bad" : "p.toast", text);
    /** @type {HTMLElement} */ (document.getElementById("toasts")).append(note);
    setTimeout(() => note.remove(), 6000);
}

/**
 * A button that shows a toast if its action fails.
 * @param {Content} label
 * @param {() => unknown} action
 * @param {string} [kind]
 */
export function button(label, action, kind = "plain") {
    const element = set(h(`button.${kind}`, label), { type: "button" });
    element.addEventListener("click", () => press(element, action).catch((error) => toast(error.message, true)));
    return element;
}

/**
 * An element that reloads its data until the signal aborts, and is drawn again only when the data has changed.
 * @param {AbortSignal} signal
 * @param {number} everyMs
 * @param {() => Promise<Json>} load
 * @param {(data: Json, refresh: () => Promise<void>) => Content} draw
 */
export function liveElement(signal, everyMs, load, draw) {
    const element = h("div.stack", h("p.notice", "Loading…"));
    let [shown, asked] = ["", 0];
    async function refresh() {
        const turn = ++asked;
        const outcome = await load().then(
            (data) => ({ data, error: null }),
            (error) => ({ data: null, error })
        );
        const text = JSON.stringify(outcome);
        if (signal.aborted || turn !== asked || text === shown) return;
        // During an outage the last data stays, since a pickup code or an alarm is of more use than an error message.
        if (shown && outcome.error instanceof Refusal && !outcome.error.code) return;
        shown = text;
        await redraw(element, () => (outcome.error ? errorNotice(outcome.error) : draw(outcome.data, refresh)));
    }
    (async () => {
        for (; !signal.aborted; await sleep(everyMs)) if (!shown || !document.hidden) await refresh();
    })();
    return Object.assign(element, { refresh });
}

/**
 * Returns a function that shows a view in the element. Each view's signal aborts when the next view replaces it.
 * @param {HTMLElement} element
 */
export function viewSwitcher(element) {
    let current = new AbortController();
    return (/** @type {(signal: AbortSignal) => Content} */ view) => {
        current.abort();
        current = new AbortController();
        fill(element, view(current.signal));
    };
}

/**
 * A new controller, which also aborts when `signal` does.
 * @param {AbortSignal} signal
 */
export function childController(signal) {
    const inner = new AbortController();
    signal.addEventListener("abort", () => inner.abort(), { signal: inner.signal });
    return inner;
}
