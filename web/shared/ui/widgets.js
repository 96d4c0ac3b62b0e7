// The small elements and texts that every page uses.
import { now } from "../api/clock.js";
import { button, h, keyed, set } from "./dom.js";
import { humanize, money, price } from "./format.js";

/** @param {string} status */
export const badge = (status) => set(h("span.badge", humanize(status)), { "data-status": status });

/** @param {Content[]} content */
export const row = (...content) => h("div.row", ...content);

/** @param {Content[]} content */
export const card = (...content) => h("section.card", ...content);

/** @param {Content[]} content */
export const actions = (...content) => h("div.actions", ...content);

/**
 * A list of names and values, without the pairs that have no value.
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
export const entry = (key, content, open) => keyed(key, button(content, open, "entry"));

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

/**
 * A statement's corrections, which are shown after what the riders were billed.
 * @type {Record<string, string>}
 */
const CORRECTIONS = { voucher_credit: "Vouchers, paid by the company", refund: "Refunded", write_off: "Written off" };

/** @param {Json} bill a receipt, or a statement's totals */
export function billTable(bill) {
    /** @param {Content} name @param {number} amount */
    const line = (name, amount) => h("tr", set(h("th", name), { scope: "row" }), h("td", money(amount, bill.currency)));
    const lines = [...bill.lines]
        .sort((one, other) => Number(one.kind in CORRECTIONS) - Number(other.kind in CORRECTIONS))
        .map(({ name, kind, amount }) => line(name || CORRECTIONS[kind] || humanize(kind), amount));
    return [
        h("table.bill", h("tbody", lines), h("tfoot", line("Total", bill.total))),
        bill.note && h("p.quiet", bill.note),
    ];
}

/** @param {Json} trip */
export const hasEnded = (trip) => ["completed", "canceled", "expired"].includes(trip.status);

/**
 * Whether a driver holds this booking now. One that has ended still names the driver who held it.
 * @param {Json} trip
 */
export const isReserved = (trip) => Boolean(trip.reserved_driver_id) && !hasEnded(trip);

/** @param {Json} trip */
export const fareText = (trip) => (trip.fare_pending ? "Being worked out" : price(trip.fare));

/**
 * The name to show for a rider. A telephone caller has no account, so their `rider_id` would mean nothing.
 * @param {Json} trip
 */
export const riderName = (trip) => (trip.passenger ? trip.passenger.name : trip.rider_id);

/** @param {Json} trip */
export function phoneLink({ passenger }) {
    const phone = passenger && passenger.phone;
    return phone && set(h("a", phone), { href: `tel:${phone.replace(/[^\d+]/g, "")}` });
}

/** @param {Json} vehicle */
export const vehicleText = (vehicle) =>
    [vehicle.description || humanize(vehicle.class), vehicle.plate].filter(Boolean).join(" · ");

/** @param {Json} order a delivery's */
export function orderText({ merchant_id, reference, items = [] }) {
    const list = items.map((/** @type {Json} */ item) => `${item.quantity} × ${item.name}`).join(", ");
    return [merchant_id, reference, list].filter(Boolean).join(" · ");
}
