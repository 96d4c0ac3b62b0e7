// Forms, from a list of their fields.
import { button, failure, fill, h, set } from "./dom.js";
import { decimals, words } from "./format.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {Json} [value]
 * @property {string} [type] an input's; or "money", which needs a `currency`
 * @property {string | (() => string)} [currency]
 * @property {(string | [string, string])[]} [choices] values, or values with their labels
 * @property {boolean} [optional]
 */

/** @param {Field} field */
const places = (field) => decimals(typeof field.currency === "function" ? field.currency() : field.currency || "");

/**
 * Nothing is rounded: 25.000 dong is likelier to mean thousands than 25.
 * @param {Field} field
 * @param {string} text
 */
function minorUnits(field, text) {
    const most = places(field);
    if (!/^\d*(\.\d*)?$/.test(text) || (text.split(".")[1] || "").length > most)
        throw new Error(`${text} is not an amount in this currency, which has ${most || "no"} decimals.`);
    return Math.round(Number(text) * 10 ** most);
}

/** @param {Field} field @returns {HTMLInputElement} */
function control(field) {
    const { name, type = "text", value, choices, optional } = field;
    const required = !optional && type !== "checkbox";
    if (choices) {
        const options = choices.map((choice) => (typeof choice === "string" ? [choice, words(choice)] : choice));
        const list = options.map(([each, label]) => set(h("option", label), { value: each, selected: each === value }));
        return /** @type {Json} */ (set(h("select", list), { name }));
    }
    const kind =
        type === "money"
            ? {
                  type: "number",
                  min: 0,
                  step: "any",
                  value: value && (value / 10 ** places(field)).toFixed(places(field)),
              }
            : type === "checkbox"
              ? { type, checked: Boolean(value) }
              : { type, value };
    return /** @type {Json} */ (set(h("input"), { name, required, autocomplete: "off", "data-key": name, ...kind }));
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
 */
export function form(fields, label, submit, more) {
    const inputs = fields.map(control);
    const labels = fields.map((field, index) => h("label", h("span", field.label), inputs[index]));
    const [fault, go] = [h("div.fault"), h("button.primary", label)];
    const element = h("form", h("div.fields", labels), fault, h("div.actions", go, more));
    const values = () => Object.fromEntries(fields.map((field, index) => [field.name, valueOf(field, inputs[index])]));
    element.addEventListener("submit", async (event) => {
        event.preventDefault();
        if (go.hasAttribute("aria-busy")) return;
        set(go, { "aria-busy": "true" });
        fill(fault);
        try {
            await submit(values());
        } catch (error) {
            fill(fault, failure(error));
        }
        go.removeAttribute("aria-busy");
    });
    return Object.assign(element, { values });
}

/**
 * A form in a dialog, which stays open if it is refused. Gives what `submit` did, or undefined if it was closed.
 * @param {string} title
 * @param {Field[]} fields
 * @param {string} label
 * @param {(values: Json) => Json} submit
 * @returns {Promise<Json>}
 */
export function ask(title, fields, label, submit) {
    const dialog = /** @type {HTMLDialogElement} */ (set(h("dialog"), { "aria-label": title }));
    /** @type {Json} */
    let outcome;
    const finish = async (/** @type {Json} */ values) => {
        outcome = await submit(values);
        dialog.close();
    };
    fill(
        dialog,
        h("h2", title),
        form(
            fields,
            label,
            finish,
            button("Close", () => dialog.close())
        )
    );
    document.body.append(dialog);
    dialog.showModal();
    dialog.addEventListener("close", () => dialog.remove());
    return new Promise((resolve) => dialog.addEventListener("close", () => resolve(outcome)));
}

/** @type {Field} */
export const REASON = { name: "reason", label: "Reason", optional: true };

export const VEHICLE_CLASSES = ["standard", "comfort", "premium", "van", "motorbike"];
