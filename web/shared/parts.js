// Small pieces that every page uses.
import { now } from "./clock.js";
import { button, h, set } from "./dom.js";
import { money, words } from "./format.js";

/** @param {string} status */
export const badge = (status) => set(h("span.badge", words(status)), { "data-status": status });

/** @param {Content[]} content */
export const row = (...content) => h("div.row", ...content);

/** @param {Content[]} content */
export const card = (...content) => h("section.card", ...content);

/** @param {Content[]} content */
export const actions = (...content) => h("div.actions", ...content);

/**
 * Pairs with no value are left out.
 * @param {[string, Content][]} pairs
 */
export function facts(pairs) {
    return h(
        "dl",
        pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)])
    );
}

/** @param {Json[]} items @param {string} none what to say of an empty list @param {(item: Json) => Content} draw */
export function listOf(items, none, draw) {
    return items.length
        ? h(
              "ul.list",
              items.map((item) => h("li", draw(item)))
          )
        : h("p.notice", none);
}

/**
 * A row of a list that opens something.
 * @param {string} key
 * @param {Content} content
 * @param {() => unknown} open
 */
export const entry = (key, content, open) => set(button(content, open, "entry"), { "data-key": key });

/**
 * Seconds until a time, counting down for as long as it is on the page.
 * @param {string} time
 */
export function countdown(time) {
    const element = set(h("span.countdown"), { role: "timer" });
    const tick = () => {
        const seconds = Math.max(0, Math.ceil((Date.parse(time) - now()) / 1000));
        const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
        const clock = `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
        element.textContent = hours ? `${hours} h ${minutes} min` : clock;
        setTimeout(() => element.isConnected && tick(), 250);
    };
    tick();
    return element;
}

/** @param {Json} bill a receipt, or a statement's totals */
export function billTable(bill) {
    /** @param {Content} name @param {number} amount */
    const line = (name, amount) => h("tr", set(h("th", name), { scope: "row" }), h("td", money(amount, bill.currency)));
    const lines = bill.lines.map((/** @type {Json} */ each) => line(each.name || words(each.kind), each.amount));
    return h("table.bill", h("tbody", lines), h("tfoot", line("Total", bill.total)));
}

/** @param {Json} vehicle */
export const vehicleText = (vehicle) =>
    [vehicle.description || words(vehicle.class), vehicle.plate].filter(Boolean).join(" · ");

/** @param {Json} order a delivery's */
export function orderText({ merchant_id, reference, items = [] }) {
    const list = items.map((/** @type {Json} */ item) => `${item.quantity} × ${item.name}`).join(", ");
    return [merchant_id, reference, list].filter(Boolean).join(" · ");
}
