// Sales and auctions, and what the rider has got from them.
import { at, follow, get, nameOf, post } from "../shared/api.js";
import { hasPassed } from "../shared/clock.js";
import { button, fill, h, live, set, toast } from "../shared/dom.js";
import { money, when } from "../shared/format.js";
import { ask } from "../shared/forms.js";
import { actions, badge, card, countdown, entry, facts, listOf, row } from "../shared/parts.js";
import { me } from "../shared/session.js";
import { payButton } from "./pay.js";

/** @typedef {import("../shared/shell.js").View} View @typedef {import("../shared/shell.js").Shell} Shell */

/** @param {Shell} shell @param {Json} sale */
function saleCard(shell, sale) {
    /** @param {Json} kind */
    const buy = (kind) =>
        ask(
            `${sale.title}: ${kind.name}`,
            [{ name: "quantity", label: "How many", type: "number", value: 1 }],
            "Order",
            async (values) => {
                await post(at`/v1/sales/${sale.id}/orders`, { ...values, ticket_type: kind.id });
                shell.show(purchases);
            }
        );
    /** @param {Json} kind */
    const offer = (kind) =>
        row(
            h(
                "span",
                `${kind.name}, ${money(kind.price, sale.currency)}`,
                h("small", `${kind.remaining} of ${kind.stock} left`)
            ),
            kind.remaining
                ? set(
                      button("Buy", () => buy(kind), "primary"),
                      { "data-key": sale.id + kind.id }
                  )
                : badge("sold_out")
        );
    const isLater = sale.opens_at && !hasPassed(sale.opens_at);
    return card(
        h("h3", sale.title),
        isLater && h("small", `Opens at ${when(sale.opens_at)}`),
        sale.ticket_types.map(offer)
    );
}

/** @param {Json} auction @param {string} standing */
function auctionContent(auction, standing) {
    const { currency, status } = auction;
    const field = { name: "amount", label: "Your bid", type: "money", currency, value: auction.minimum_bid };
    const bid = () =>
        ask(auction.title, [field], "Place the bid", async (values) => {
            await post(at`/v1/auctions/${auction.id}/bids`, values);
            toast("Yours is the highest bid.");
        });
    const outcome = auction.winner_id === me.sub ? "You have won. Your order is under Purchases." : "";
    return [
        h("h2", auction.title),
        card(
            row(h("strong.large", money(auction.price, currency)), badge(status)),
            facts([
                ["Bids", auction.bid_count],
                ["Opens at", status === "scheduled" && when(auction.opens_at)],
                ["Closes in", status === "open" && countdown(auction.closes_at)],
                ["Reserve", auction.bid_count > 0 && !auction.reserve_met && "Not met"],
            ])
        ),
        set(h("p", status === "open" ? standing : outcome), { role: "status" }),
        status === "open" && actions(button("Bid", bid, "primary")),
    ];
}

/** @param {string} id @returns {View} */
const auctionView = (id) => (shell, signal) => {
    const view = h("div.stack", h("p.notice", "Loading…"));
    let standing = "";
    follow(at`/v1/auctions/${id}/stream`, signal, (name, data) => {
        if (name === "outbid") {
            standing = "You have been outbid.";
        } else {
            fill(view, auctionContent(data, standing));
            standing = "";
        }
    }).catch((error) => toast(error.message, true));
    return view;
};

/** @type {View} */
export function shop(shell, signal) {
    const load = () => Promise.all([get("/v1/sales"), get("/v1/auctions")]);
    /** @param {Json} lot */
    const lotEntry = (lot) =>
        entry(lot.id, row(h("strong", lot.title), badge(lot.status), money(lot.price, lot.currency)), () =>
            shell.show(auctionView(lot.id))
        );
    return live(signal, 2000, load, ([{ sales }, { auctions }]) => [
        h("h2", "Sales"),
        listOf(
            sales.filter((/** @type {Json} */ sale) => !hasPassed(sale.closes_at)),
            "Nothing is on sale.",
            (sale) => saleCard(shell, sale)
        ),
        h("h2", "Auctions"),
        listOf(auctions, "There is no auction.", lotEntry),
    ]);
}

/** @param {Json} order */
async function titled(order) {
    const path = order.sale_id ? at`/v1/sales/${order.sale_id}` : at`/v1/auctions/${order.auction_id}`;
    return { ...order, title: await nameOf(path, "Order") };
}

/** @param {Json} order @param {() => void} refresh */
function orderCard(order, refresh) {
    const cancel = () => post(at`/v1/orders/${order.id}/cancel`).then(refresh);
    /** @param {Json} pass @returns {[string, Content]} */
    const passFact = (pass) => [
        pass.amount ? `${money(pass.amount, order.currency)} off` : pass.checked_in_at ? "Used" : "Booking",
        h("code", pass.code),
    ];
    return card(
        row(h("h3", order.title), badge(order.status)),
        facts([
            ["Quantity", order.quantity],
            ["Price", money(order.amount, order.currency)],
            ["Time to pay", order.expires_at && countdown(order.expires_at)],
            ...order.passes.map(passFact),
        ]),
        order.status === "held" && actions(payButton({ order_id: order.id }), button("Give it up", cancel))
    );
}

/** @type {View} */
export function purchases(shell, signal) {
    const load = () => get("/v1/orders", { limit: 20 }).then(({ orders }) => Promise.all(orders.map(titled)));
    return [
        h("h2", "Your purchases"),
        live(signal, 2000, load, (orders, refresh) =>
            listOf(orders, "You have bought nothing yet.", (order) => orderCard(order, refresh))
        ),
    ];
}
