// The Offers tab, with its sales and auctions, and the Purchases tab, with the rider's orders.
import { followStream, get, nameOf, post, urlPath } from "../shared/api/client.js";
import { hasPassed } from "../shared/api/clock.js";
import { me } from "../shared/api/session.js";
import { button, childController, fill, h, keyed, redraw, set, toast } from "../shared/ui/dom.js";
import { money, timeText } from "../shared/ui/format.js";
import { formDialog } from "../shared/ui/forms.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { actions, badge, card, countdown, entry, facts, row } from "../shared/ui/widgets.js";
import { paymentPrompt } from "./pay.js";

/** @typedef {import("../shared/shell.js").View} View @typedef {import("../shared/shell.js").Shell} Shell */

/** @param {Shell} shell @param {Json} sale */
function saleCard(shell, sale) {
    /** @param {Json} ticketType */
    const buy = (ticketType) =>
        formDialog(
            `${sale.title}: ${ticketType.name}`,
            [{ name: "quantity", label: "How many", type: "number", value: 1 }],
            "Order",
            async (values) => {
                await post(urlPath`/v1/sales/${sale.id}/orders`, { ...values, ticket_type: ticketType.id });
                shell.show(purchases);
            }
        );
    /** @param {Json} ticketType */
    const offer = (ticketType) =>
        row(
            h(
                "span",
                `${ticketType.name}, ${money(ticketType.price, sale.currency)}`,
                ticketType.voucher_amount > 0 &&
                    h("small", `${money(ticketType.voucher_amount, sale.currency)} off a ride`),
                h("small", `${ticketType.remaining} of ${ticketType.stock} left`)
            ),
            ticketType.remaining
                ? keyed(
                      sale.id + ticketType.id,
                      button("Buy", () => buy(ticketType), "primary")
                  )
                : badge("sold_out")
        );
    const isLater = sale.opens_at && !hasPassed(sale.opens_at);
    return card(
        h("h3", sale.title),
        isLater && h("small", `Opens at ${timeText(sale.opens_at)}`),
        sale.ticket_types.map(offer)
    );
}

/** @param {Json} auction @param {"leading" | "outbid" | null} standing @param {(values: Json) => unknown} place */
function auctionContent(auction, standing, place) {
    const { currency, status, reserve_met } = auction;
    const field = { name: "amount", label: "Your bid", type: "money", currency, value: auction.minimum_bid };
    const bid = () => formDialog(auction.title, [field], "Place the bid", place);
    const lead = `You lead: yours is the highest bid${reserve_met ? "" : ", but it is below the reserve"}.`;
    const news = standing === "leading" ? lead : standing && "You have been outbid.";
    // The leader gains by bidding again only while their bid is below the reserve.
    const offer =
        standing === "leading" ? !reserve_met && button("Raise your bid", bid) : button("Bid", bid, "primary");
    const outcome = auction.winner_id === me.sub ? "You have won. Your order is under Purchases." : "";
    return [
        h("h2", auction.title),
        card(
            row(h("strong.large", money(auction.price, currency)), badge(status)),
            facts([
                ["Bids", auction.bid_count],
                ["Opens at", status === "scheduled" && timeText(auction.opens_at)],
                ["Closes in", status === "open" && countdown(auction.closes_at)],
                ["Reserve", auction.bid_count > 0 && !auction.reserve_met && "Not met"],
            ])
        ),
        set(h("p", status === "open" ? news : outcome), { role: "status" }),
        status === "open" && actions(offer),
    ];
}

/** @param {string} id @returns {View} */
const auctionView = (id) => (shell, signal) => {
    const view = h("div.stack", h("p.notice", "Loading…"));
    /** @type {Json} */
    let auction;
    // The rider's own highest bid. The stream may report a bid before the reply to it arrives.
    let [own, wasOutbid] = [0, false];
    const path = urlPath`/v1/auctions/${id}`;
    function draw() {
        if (!auction) return;
        const isLeading = own > 0 && own >= auction.price;
        redraw(view, () => auctionContent(auction, isLeading ? "leading" : own || wasOutbid ? "outbid" : null, place));
    }
    /** @param {Json} [bid] */
    function noteOwn(bid) {
        own = Math.max(own, bid && !bid.is_void ? bid.amount : 0);
        draw();
    }
    const readOwn = () => get(`${path}/bids`, { mine: true, limit: 1 }).then(({ bids }) => noteOwn(bids[0]));
    /**
     * Places a bid. The rider may turn out to lead already, through a bid made on another page.
     * @param {Json} values
     */
    const place = (values) =>
        post(`${path}/bids`, values).then(noteOwn, (error) => {
            if (error.code !== "already_leading") throw error;
            toast("You lead already, so no bid was placed.");
            return readOwn();
        });
    readOwn().catch(() => null);
    followStream(`${path}/stream`, signal, (name, data) => {
        if (name === "outbid") wasOutbid = true;
        else auction = data;
        draw();
    }).catch((error) => toast(error.message, true));
    return view;
};

/** @type {View} */
export function shop(shell, signal) {
    /** @param {Json} sale */
    const saleEntry = (sale) => !hasPassed(sale.closes_at) && saleCard(shell, sale);
    /** @param {Json} lot */
    const lotEntry = (lot) =>
        entry(lot.id, row(h("strong", lot.title), badge(lot.status), money(lot.price, lot.currency)), () =>
            shell.show(auctionView(lot.id))
        );
    return [
        h("h2", "Sales"),
        pagedList(signal, "/v1/sales", {}, "sales", "Nothing is on sale.", saleEntry),
        h("h2", "Auctions"),
        pagedList(signal, "/v1/auctions", {}, "auctions", "There is no auction.", lotEntry),
    ];
}

/** @param {Json} order */
function orderTitle(order) {
    const title = h("h3");
    const path = order.sale_id ? urlPath`/v1/sales/${order.sale_id}` : urlPath`/v1/auctions/${order.auction_id}`;
    nameOf(path, "Order").then((name) => fill(title, name));
    return title;
}

/** @param {Json} order @param {() => void} refresh @param {Content} payment */
function orderCard(order, refresh, payment) {
    const cancel = () => post(urlPath`/v1/orders/${order.id}/cancel`).then(refresh);
    /** @param {Json} pass @returns {[string, Content]} */
    const passFact = (pass) => [
        pass.amount ? `${money(pass.amount, order.currency)} off` : pass.checked_in_at ? "Used" : "Booking",
        [h("code", pass.code), pass.expires_at && h("small", `Until ${timeText(pass.expires_at)}`)],
    ];
    const element = card(
        row(orderTitle(order), badge(order.status)),
        facts([
            ["Quantity", order.quantity],
            ["Price", money(order.amount, order.currency)],
            ["Time to pay", order.expires_at && countdown(order.expires_at)],
            ...order.passes.map(passFact),
        ]),
        order.status === "held" && actions(payment, button("Give it up", cancel))
    );
    return keyed(order.id, element);
}

/** @type {View} */
export function purchases(shell, signal) {
    /**
     * By order id, the controller that stops polling an order's payments when its card is drawn anew.
     * @type {Map<string, AbortController>}
     */
    const watches = new Map();
    /** @param {Json} order @param {() => void} refresh */
    function draw(order, refresh) {
        const [earlier, watch] = [watches.get(order.id), childController(signal)];
        if (earlier) earlier.abort();
        watches.set(order.id, watch);
        return orderCard(
            order,
            refresh,
            order.status === "held" && paymentPrompt(watch.signal, { order_id: order.id })
        );
    }
    return [
        h("h2", "Your purchases"),
        pagedList(signal, "/v1/orders", {}, "orders", "You have bought nothing yet.", draw),
    ];
}
