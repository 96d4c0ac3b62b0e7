// Builds forms and dialogs from a list of their fields.
import { button, errorNotice, fill, h, keyed, set } from "./dom.js";
import { decimals, humanize } from "./format.js";
import { press } from "./press-guard.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {Json} [value]
 * @property {string} [type] an input's; or "money", which needs a `currency`
 * @property {string | (() => string)} [currency]
 * @property {(string | [string, string])[]} [choices] values, or values with their labels
 * @property {boolean} [optional]
 * @property {string} [placeholder] the value that applies if it is left empty
 */

/** @param {Field} field */
const fieldDecimals = (field) =>
    decimals(typeof field.currency === "function" ? field.currency() : field.currency || "");

/**
 * Converts a typed amount to minor units. Extra decimals are refused and not rounded, since 25.000 dong more likely
 * means 25 thousand than 25.
 * @param {Field} field
 * @param {string} text
 */
function minorUnits(field, text) {
    const most = fieldDecimals(field);
    if (!/^\d*(\.\d*)?$/.test(text) || (text.split(".")[1] || "").length > most)
        throw new Error(`${text} is not an amount in this currency, which has ${most || "no"} decimals.`);
    return Math.round(Number(text) * 10 ** most);
}

/** @param {Field} field @returns {HTMLInputElement} */
function control(field) {
    const { name, type = "text", value, choices, optional, placeholder } = field;
    const required = !optional && type !== "checkbox";
    if (choices) {
        const options = choices.map((choice) => (typeof choice === "string" ? [choice, humanize(choice)] : choice));
        const list = options.map(([each, label]) => set(h("option", label), { value: each, selected: each === value }));
        return /** @type {Json} */ (set(h("select", list), { name }));
    }
    const kind =
        type === "money"
            ? {
                  type: "number",
                  min: 0,
                  step: "any",
                  value: value && (value / 10 ** fieldDecimals(field)).toFixed(fieldDecimals(field)),
              }
            : type === "checkbox"
              ? { type, checked: Boolean(value) }
              : { type, value };
    const attributes = { name, required, placeholder, autocomplete: "off", ...kind };
    return /** @type {Json} */ (set(keyed(name, h("input")), attributes));
}

/** @param {Field} field @param {HTMLInputElement} input */
function valueOf(field, input) {
    if (field.type === "checkbox") return input.checked;
    if (input.value === "") return undefined;
    if (field.type === "file") return /** @type {FileList} */ (input.files)[0];
    if (field.type === "money") return minorUnits(field, input.value);
    return field.type === "number" ? Number(input.value) : input.value;
}

/**
 * @param {Field[]} fields
 * @param {string} label of its button
 * @param {(values: Json) => unknown} submit
 * @param {Content} [more] further buttons
 * @param {string} [kind] of its button
 */
export function form(fields, label, submit, more, kind = "primary") {
    const inputs = fields.map(control);
    const labels = fields.map((field, index) => h("label", h("span", field.label), inputs[index]));
    const [fault, go] = [h("div.fault"), h(`button.${kind}`, label)];
    const element = h("form", h("div.fields", labels), fault, h("div.actions", go, more));
    const values = () => Object.fromEntries(fields.map((field, index) => [field.name, valueOf(field, inputs[index])]));
    element.addEventListener("submit", (event) => {
        event.preventDefault();
        press(go, () => {
            fill(fault);
            return submit(values());
        }).catch((error) => fill(fault, errorNotice(error)));
    });
    return Object.assign(element, { values });
}

/** @param {string} title */
const newDialog = (title) => /** @type {HTMLDialogElement} */ (set(keyed(title, h("dialog")), { "aria-label": title }));

/** @param {HTMLDialogElement} dialog @returns {Promise<unknown>} when it has closed */
function show(dialog) {
    document.body.append(dialog);
    dialog.showModal();
    dialog.addEventListener("close", () => dialog.remove());
    return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/**
 * A form in a dialog, which stays open if it is refused. Returns the result of `submit`, or undefined if the dialog was
 * closed without one.
 * @param {string} title
 * @param {Field[]} fields
 * @param {string} label
 * @param {(values: Json) => Json} submit
 * @param {string} [kind] of its button
 * @returns {Promise<Json>}
 */
export function formDialog(title, fields, label, submit, kind) {
    const dialog = newDialog(title);
    /** @type {Promise<Json>} */
    let outcome = Promise.resolve();
    const finish = async (/** @type {Json} */ values) => {
        await (outcome = Promise.resolve(submit(values)));
        dialog.close();
    };
    const close = button("Close", () => dialog.close());
    fill(dialog, h("h2", title), form(fields, label, finish, close, kind));
    // Closing the dialog does not cancel a request that has been sent, so its outcome is still returned. A user who saw
    // none would send it again.
    return show(dialog).then(() => outcome.catch(() => undefined));
}

/**
 * A dialog of warnings that the user must not miss.
 * @param {string} title
 * @param {string[]} sentences
 */
export function warningDialog(title, sentences) {
    const dialog = newDialog(title);
    const notices = sentences.map((message) => errorNotice({ message }));
    const close = button("Close", () => dialog.close());
    fill(dialog, h("h2", title), h("div.stack", notices, h("div.actions", close)));
    return show(dialog);
}

/** @type {Field} */
export const REASON = { name: "reason", label: "Reason", optional: true };
