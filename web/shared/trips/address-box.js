// A box that suggests addresses as the user types. It is a combobox in ARIA's sense: the focus stays in the text, while
// the arrow keys move through the suggestions.
import { sleep } from "../api/client.js";
import { PIN_LABELS } from "../map/city-map.js";
import { button, fill, h, set } from "../ui/dom.js";

/** @typedef {import("../map/addresses.js").Address & {number_missing?: boolean}} Address */

/** A search waits for this long a pause in the typing. */
const PAUSE_MS = 150;
/** The service takes 256 bytes, and a character may need three. */
const CHARACTERS_MAX = 85;

/**
 * The suggestions under a box, of which one is highlighted.
 * @param {HTMLInputElement} input
 * @param {(address: Address) => void} onChoose
 */
function suggestionList(input, onChoose) {
    const id = `${input.name}-suggestions`;
    const list = set(h("ul"), { id, role: "listbox", "aria-label": "Addresses", tabindex: -1 });
    const status = set(h("p"), { role: "status" });
    // Only a phone shows this button, since there the suggestions cover the map.
    const leave = button("Choose on the map", () => input.blur(), "link");
    const element = h("div.suggestions", list, status, set(leave, { tabindex: -1 }));
    /** @type {Address[]} */
    let addresses = [];
    let place = 0;
    // A press on a suggestion would otherwise take the focus from the box, which closes the list before the click.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    set(input, { "aria-controls": id });

    /** @param {Address} address @param {number} index */
    function option(address, index) {
        const item = set(h("li", h("bdi", address.label)), { id: `${id}-${index}`, role: "option" });
        item.addEventListener("click", () => onChoose(address));
        return item;
    }

    /** @param {number} step */
    function move(step) {
        if (addresses.length === 0) return input.removeAttribute("aria-activedescendant");
        place = (place + step + addresses.length) % addresses.length;
        [...list.children].forEach((item, index) => set(item, { "aria-selected": String(index === place) }));
        set(input, { "aria-activedescendant": list.children[place].id });
        if (step) list.children[place].scrollIntoView({ block: "nearest" });
    }

    /** @param {Address[]} found @param {string} message */
    function show(found, message) {
        [addresses, place] = [found, 0];
        fill(list, found.map(option));
        fill(status, message);
        set(input, { "aria-expanded": String(found.length > 0) });
        move(0);
    }

    show([], "");
    return { element, show, move, highlighted: () => addresses[place] };
}

/**
 * The warning is part of the label, so that it stays in view once the street is chosen.
 * @param {Address} address
 */
const withWarning = (address) =>
    address.number_missing ? { ...address, label: `${address.label} (number not found)` } : address;

/** @param {Address[]} found */
const foundMessage = ({ length }) =>
    length ? `${length} found.` : "No address is like that. Try fewer words, or use the map.";

/**
 * @param {End | "home"} name
 * @param {string} label
 * @param {object} owner
 * @param {(words: string) => Promise<Address[]>} owner.search
 * @param {(address: Address) => void} owner.onChoose
 * @param {() => void} owner.onClear called when the user has emptied the box
 */
export function addressBox(name, label, { search, onChoose, onClear }) {
    const input = /** @type {HTMLInputElement} */ (
        set(h("input"), {
            name,
            role: "combobox",
            placeholder: label,
            maxlength: CHARACTERS_MAX,
            dir: "auto",
            autocomplete: "off",
            spellcheck: "false",
            enterkeyhint: "search",
            "aria-label": label,
            "aria-autocomplete": "list",
        })
    );
    const suggestions = suggestionList(input, choose);
    const mark = set(h(`span.pin.${name}`, PIN_LABELS[name]), { "aria-hidden": "true" });
    const element = h("div.address", h("label", mark, input), suggestions.element);
    /** The name of the place that is chosen, which comes back if the user types something and chooses nothing. */
    let settled = "";
    /** Each search has a turn, and the answer to any but the latest is dropped. */
    let [turn, answeredTurn] = [0, 0];

    function close() {
        answeredTurn = ++turn;
        suggestions.show([], "");
        element.classList.remove("searching");
    }

    /** @param {string} text */
    function settle(text) {
        close();
        input.value = settled = text;
    }

    /** @param {Address} address */
    function choose(address) {
        settle(address.label);
        onChoose(address);
    }

    /** @param {number} pauseMs @returns {Promise<boolean>} whether its answer is on show */
    async function suggest(pauseMs) {
        const [own, words] = [++turn, input.value.trim()];
        element.classList.add("searching");
        await sleep(pauseMs);
        if (own !== turn) return false;
        const found = words ? await search(words).catch(() => null) : [];
        if (own !== turn) return false;
        answeredTurn = own;
        if (found) suggestions.show(found.map(withWarning), words && foundMessage(found));
        else suggestions.show([], "Addresses cannot be searched just now. Use the map instead.");
        return true;
    }

    /** A quick typist presses Enter before the answer has come, and means what they typed, not the last list. */
    async function accept() {
        const isUnsearched = answeredTurn !== turn || (!suggestions.highlighted() && input.value !== settled);
        if (isUnsearched && !(await suggest(0))) return;
        if (suggestions.highlighted()) choose(suggestions.highlighted());
    }

    /** @type {Record<string, () => unknown>} */
    const keys = {
        ArrowDown: () => (suggestions.highlighted() ? suggestions.move(1) : suggest(0)),
        ArrowUp: () => suggestions.move(-1),
        Enter: accept,
        Escape: () => settle(settled),
    };
    input.addEventListener("keydown", (event) => {
        // While an input method composes a word, these keys are its own.
        if (event.isComposing) return;
        const canTabChoose = !event.shiftKey && answeredTurn === turn && suggestions.highlighted();
        const action = event.key === "Tab" && canTabChoose ? accept : keys[event.key];
        if (!action) return;
        event.preventDefault();
        action();
    });
    input.addEventListener("input", () => suggest(PAUSE_MS));
    input.addEventListener("focus", () => input.select());
    input.addEventListener("blur", () => {
        if (!settled) close();
        else if (input.value.trim()) settle(settled);
        else onClear();
    });
    return { element, input, settle };
}
