// The Market tab, which starts and follows sales and auctions, and lists the money that must be given back.
import { call, get, post, urlPath } from "../shared/api/client.js";
import { hasPassed, now } from "../shared/api/clock.js";
import { settleByHand } from "../shared/trips/payment-status.js";
import { button, h, keyed, liveElement, set } from "../shared/ui/dom.js";
import { humanize, money, timeText } from "../shared/ui/format.js";
import { formDialog } from "../shared/ui/forms.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { actions, badge, card, countdown, entry, facts, listOf, row } from "../shared/ui/widgets.js";

/** @typedef {import("../shared/shell.js").View} View */

/** @param {number} minutes */
const inMinutes = (minutes) => new Date(now() + minutes * 60000).toISOString();

/** @param {string} currency */
const startSale = (currency) =>
    formDialog(
        `New sale, in ${currency}`,
        [
            { name: "title", label: "Title" },
            { name: "stock", label: "Stock", type: "number" },
            { name: "price", label: "Price", type: "money", currency },
            { name: "per_buyer_limit", label: "Limit for each buyer", type: "number", value: 1 },
            { name: "voucher_amount", label: "As vouchers, each worth", type: "money", currency, optional: true },
        ],
        "Start the sale",
        (values) => post("/v1/sales", { ...values, currency })
    );

/** @param {string} currency */
const startAuction = (currency) =>
    formDialog(
        `New auction, in ${currency}`,
        [
            { name: "title", label: "Title" },
            { name: "opening_price", label: "Opening price", type: "money", currency },
            { name: "increment", label: "Increment", type: "money", currency },
            { name: "reserve", label: "Reserve", type: "money", currency, optional: true },
            { name: "minutes", label: "Minutes to run", type: "number", value: 60 },
            { name: "extend_s", label: "Quiet seconds before it closes", type: "number", value: 30 },
        ],
        "Start the auction",
        ({ minutes, ...values }) => post("/v1/auctions", { ...values, currency, closes_at: inMinutes(minutes) })
    );

/** @param {Json} sale */
const stockBar = (sale) =>
    set(h("progress"), { max: sale.stock || 1, value: sale.stock - sale.remaining, "aria-label": "Taken" });

/** @param {Json} sale */
const saleRow = (sale) =>
    row(
        h("strong", sale.title),
        hasPassed(sale.closes_at) && badge("closed"),
        `${sale.remaining} of ${sale.stock} left`
    );

/** @param {Json} order @param {() => void} refresh */
function orderRow(order, refresh) {
    const take = () => settleByHand({ order_id: order.id }, "confirm").then(refresh);
    return card(
        row(
            h("bdi", order.buyer_id),
            money(order.amount, order.currency),
            badge(order.status),
            order.status === "held" && keyed(order.id, button("Mark paid", take))
        )
    );
}

/** @param {string} path @param {() => void} refresh */
const closeNow = (path, refresh) =>
    button("Close it now", () =>
        formDialog("Close it now?", [], "Close it now", () => call("PATCH", path, { closes_at: inMinutes(0) })).then(
            refresh
        )
    );

/** @param {string} id @returns {View} */
const saleView = (id) => (shell, signal) => [
    liveElement(
        signal,
        1000,
        () => get(urlPath`/v1/sales/${id}`),
        (sale, refresh) => [
            h("h2", sale.title),
            card(
                stockBar(sale),
                facts([
                    ["Left", `${sale.remaining} of ${sale.stock}`],
                    [sale.ticket_types.length > 1 ? "Lowest price" : "Price", money(sale.price, sale.currency)],
                    ["Closes", sale.closes_at && timeText(sale.closes_at)],
                ])
            ),
            !hasPassed(sale.closes_at) && actions(closeNow(urlPath`/v1/sales/${id}`, refresh)),
        ]
    ),
    h("h2", "Orders"),
    pagedList(signal, "/v1/orders", { sale_id: id }, "orders", "None yet.", orderRow),
];

/** @param {string} id @returns {View} */
const auctionView = (id) => (shell, signal) => {
    const path = urlPath`/v1/auctions/${id}`;
    return [
        liveElement(
            signal,
            1000,
            () => Promise.all([get(path), get(`${path}/bids`, { limit: 10 })]),
            ([lot, { bids }], refresh) => [
                row(h("h2", lot.title), badge(lot.status)),
                card(
                    h("strong.large", money(lot.price, lot.currency)),
                    facts([
                        ["Bids", lot.bid_count],
                        ["Reserve", lot.reserve > 0 && money(lot.reserve, lot.currency)],
                        ["Closes in", lot.status === "open" && countdown(lot.closes_at)],
                        ["Winner", lot.winner_id],
                    ])
                ),
                lot.status === "open" && actions(closeNow(path, refresh)),
                h("h2", "Latest bids"),
                listOf(bids, "None yet.", (bid) =>
                    row(
                        h("bdi", bid.bidder_id),
                        money(bid.amount, lot.currency),
                        h("small", timeText(bid.at, "medium"))
                    )
                ),
            ]
        ),
        h("h2", "Orders"),
        pagedList(signal, "/v1/orders", { auction_id: id }, "orders", "None until it has closed.", orderRow),
    ];
};

/** @param {Json} payment @param {() => void} refresh */
function owedRow(payment, refresh) {
    /** @param {string} label @param {string} question @param {string} answer @param {string} action */
    const control = (label, question, answer, action) =>
        button(label, () =>
            formDialog(question, [], answer, () => post(urlPath`/v1/payments/${payment.id}/${action}`)).then(refresh)
        );
    const element = card(
        row(h("bdi", payment.payer_id), money(payment.amount, payment.currency)),
        h("small", `${humanize(payment.reason)} · ${payment.provider} ${payment.reference || ""}`),
        actions(
            control("Refunded", "Has this been paid back?", "It has", "refund"),
            control("Write off", "Keep this money, since it cannot be returned?", "Write it off", "write-off")
        )
    );
    return keyed(payment.id, element);
}

/** @type {View} */
export function market(shell, signal) {
    const currency = shell.city ? shell.city.currency : "USD";
    /** @param {(currency: string) => Promise<Json>} make @param {(id: string) => View} view */
    const start = (make, view) => () => make(currency).then((made) => made && shell.show(view(made.id)));
    return [
        actions(
            button("Start a sale", start(startSale, saleView), "primary"),
            button("Start an auction", start(startAuction, auctionView), "primary")
        ),
        h("h2", "Sales"),
        pagedList(signal, "/v1/sales", {}, "sales", "None yet.", (sale) =>
            entry(sale.id, [saleRow(sale), stockBar(sale)], () => shell.show(saleView(sale.id)))
        ),
        h("h2", "Auctions"),
        pagedList(signal, "/v1/auctions", {}, "auctions", "None yet.", (lot) =>
            entry(lot.id, row(h("strong", lot.title), badge(lot.status), money(lot.price, lot.currency)), () =>
                shell.show(auctionView(lot.id))
            )
        ),
        h("h2", "Money to give back"),
        pagedList(signal, "/v1/payments", { status: "unclaimed" }, "payments", "None.", owedRow),
    ];
}
