// The one rule for presses: a press counts only for the button that it was aimed at, and only once.
// A button rests for a moment after it has acted, and after it has taken the place of another. That covers a
// double tap, a dialog that opens under the finger, and rows that shift just as somebody presses.

const REST_MS = 800;

/** @typedef {{element: HTMLElement, name: string, box: DOMRect}} Place */

/** @type {Place[]} */
let places = [];
/** @type {(Place & {leftAt: number})[]} */
let vacated = [];
/**
 * When each resting button may be pressed again. Buttons go by name, since a redraw makes new elements.
 * @type {Map<string, number>}
 */
const restsUntil = new Map();
/** @type {Set<string>} */
const acting = new Set();
let lastPressed = "";

/**
 * What a control does, and to what: its own `data-key`, or else its words and the key of what holds it.
 * @param {HTMLElement} control
 */
export function controlName(control) {
    const holder = /** @type {HTMLElement | null} */ (control.closest("[data-key]"));
    const label = holder === control ? "" : control.getAttribute("aria-label") || control.textContent;
    return `${holder ? holder.dataset.key : ""} ${label}`;
}

/** @returns {Place[]} those of the buttons that can be reached, which an open dialog has to itself */
function measure() {
    const reachable = [...document.querySelectorAll("dialog[open]")].pop() || document;
    return [...reachable.querySelectorAll("button")].map((element) => ({
        element,
        name: controlName(element),
        box: element.getBoundingClientRect(),
    }));
}

/** @param {Place[]} some @param {Place[]} others @returns {Place[]} those that the others do not have just so */
function without(some, others) {
    const spot = (/** @type {Place} */ { name, box }) => `${Math.round(box.x)} ${Math.round(box.y)} ${name}`;
    const spots = new Set(others.map(spot));
    return some.filter((place) => !spots.has(spot(place)));
}

/**
 * A tab or a list's entry only shows something, so it need not rest each time that a live list moves.
 * @param {Place} place
 * @param {Place} former
 */
function displaces({ element, name, box }, former) {
    if (name === former.name || (element.matches(".tab, .entry") && former.name !== lastPressed)) return false;
    const other = former.box;
    return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
}

/**
 * A call for help never waits.
 * @param {HTMLElement} element
 */
const isResting = (element) => restsUntil.has(controlName(element)) && !element.matches(".sos");

function showStates() {
    for (const [name, until] of restsUntil) if (until <= performance.now()) restsUntil.delete(name);
    for (const element of document.querySelectorAll("button")) {
        if (acting.has(controlName(element))) element.setAttribute("aria-busy", "true");
        else element.removeAttribute("aria-busy");
        element.classList.toggle("resting", isResting(element));
    }
}

/** @param {string} name @param {number} since */
function rest(name, since) {
    restsUntil.set(name, Math.max(since + REST_MS, restsUntil.get(name) || 0));
    setTimeout(showStates, since + REST_MS + 10 - performance.now());
}

function onPageChanged() {
    const [before, time] = [places, performance.now()];
    places = measure();
    vacated = [
        ...vacated.filter(({ leftAt }) => time - leftAt < REST_MS),
        ...without(before, places).map((place) => ({ ...place, leftAt: time })),
    ];
    for (const place of without(places, before))
        for (const former of vacated) if (displaces(place, former)) rest(place.name, former.leftAt);
    showStates();
}

/**
 * Does what a button is for, unless it is doing that already.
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
        rest(name, performance.now());
        showStates();
    }
}

/**
 * The style sheet keeps fingers off a resting button, and this stops any click that still gets to it. The keyboard
 * is let through, since its focus stays with the button that was meant.
 * @param {MouseEvent} event
 */
function stopStrayClick(event) {
    const element = /** @type {Element} */ (event.target).closest("button");
    const isByKeyboard = event.isTrusted && event.detail === 0;
    if (!element || isByKeyboard || !isResting(element)) return;
    event.preventDefault();
    event.stopPropagation();
}

new MutationObserver(onPageChanged).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ["open"],
});
addEventListener("click", stopStrayClick, true);
// What a person moves for themselves surprises nobody.
for (const name of ["scroll", "resize"]) addEventListener(name, () => (places = measure()), true);
