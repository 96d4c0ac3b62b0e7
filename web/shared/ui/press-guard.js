// Makes a press count only once, and only for the button that it was aimed at. A button ignores presses during a short
// cooldown after it has acted, and after it has moved into another's place on the screen. That covers a double tap, a
// dialog that opens under the finger, and rows that shift just as somebody presses.

const COOLDOWN_MS = 800;

/** @typedef {{element: HTMLElement, name: string, box: DOMRect}} Place */

/** @type {Place[]} */
let places = [];
/** @type {(Place & {leftAt: number})[]} */
let vacated = [];
/**
 * When each button's cooldown ends. Buttons are identified by name, since a redraw makes new elements.
 * @type {Map<string, number>}
 */
const cooldownEnds = new Map();
/** @type {Set<string>} */
const acting = new Set();
let lastPressed = "";

/**
 * A name for a control that survives a redraw: its own `data-key`, or else its label and its container's key.
 * @param {HTMLElement} control
 */
export function controlName(control) {
    const holder = /** @type {HTMLElement | null} */ (control.closest("[data-key]"));
    const label = holder === control ? "" : control.getAttribute("aria-label") || control.textContent;
    return `${holder ? holder.dataset.key : ""} ${label}`;
}

/** @returns {Place[]} where each reachable button is; an open dialog makes all others unreachable */
function measure() {
    const reachable = [...document.querySelectorAll("dialog[open]")].pop() || document;
    return [...reachable.querySelectorAll("button")].map((element) => ({
        element,
        name: controlName(element),
        box: element.getBoundingClientRect(),
    }));
}

/** @param {Place[]} some @param {Place[]} others @returns {Place[]} those of `some` that `others` lacks */
function without(some, others) {
    const spot = (/** @type {Place} */ { name, box }) => `${Math.round(box.x)} ${Math.round(box.y)} ${name}`;
    const spots = new Set(others.map(spot));
    return some.filter((place) => !spots.has(spot(place)));
}

/**
 * Whether a button now covers the former place of another. A tab or a list's entry only shows something, so it is
 * exempt unless that other was just pressed.
 * @param {Place} place
 * @param {Place} former
 */
function displaces({ element, name, box }, former) {
    if (name === former.name || (element.matches(".tab, .entry") && former.name !== lastPressed)) return false;
    const other = former.box;
    return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
}

/**
 * An SOS button never has a cooldown.
 * @param {HTMLElement} element
 */
const isCoolingDown = (element) => cooldownEnds.has(controlName(element)) && !element.matches(".sos");

function showStates() {
    for (const [name, until] of cooldownEnds) if (until <= performance.now()) cooldownEnds.delete(name);
    for (const element of document.querySelectorAll("button")) {
        if (acting.has(controlName(element))) element.setAttribute("aria-busy", "true");
        else element.removeAttribute("aria-busy");
        element.classList.toggle("resting", isCoolingDown(element));
    }
}

/** @param {string} name @param {number} since */
function startCooldown(name, since) {
    cooldownEnds.set(name, Math.max(since + COOLDOWN_MS, cooldownEnds.get(name) || 0));
    setTimeout(showStates, since + COOLDOWN_MS + 10 - performance.now());
}

function onPageChanged() {
    const [before, time] = [places, performance.now()];
    places = measure();
    vacated = [
        ...vacated.filter(({ leftAt }) => time - leftAt < COOLDOWN_MS),
        ...without(before, places).map((place) => ({ ...place, leftAt: time })),
    ];
    for (const place of without(places, before))
        for (const former of vacated) if (displaces(place, former)) startCooldown(place.name, former.leftAt);
    showStates();
}

/**
 * Runs a button's action, unless that is still running from an earlier press.
 * @param {HTMLElement} element
 * @param {() => unknown} action
 */
export async function press(element, action) {
    const name = controlName(element);
    if (acting.has(name)) return;
    acting.add((lastPressed = name));
    showStates();
    try {
        await action();
    } finally {
        acting.delete(name);
        startCooldown(name, performance.now());
        showStates();
    }
}

/**
 * The style sheet keeps the pointer off a button during its cooldown, and this stops any click that still reaches it.
 * The keyboard is let through, since its focus stays with the button that was meant.
 * @param {MouseEvent} event
 */
function stopStrayClick(event) {
    const element = /** @type {Element} */ (event.target).closest("button");
    const isByKeyboard = event.isTrusted && event.detail === 0;
    if (!element || isByKeyboard || !isCoolingDown(element)) return;
    event.preventDefault();
    event.stopPropagation();
}

new MutationObserver(onPageChanged).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ["open"],
});
addEventListener("click", stopStrayClick, true);
// Buttons that the user moves, by scrolling or resizing, get no cooldown, since that movement is no surprise.
for (const name of ["scroll", "resize"]) addEventListener(name, () => (places = measure()), true);
