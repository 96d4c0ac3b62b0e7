// An auction: new bidders arrive at a constant rate, each with a rough idea of a rising price.
import { call, operator } from "./api.js";
import { arrival, listed, postAsStranger, terms } from "./market.js";
import { judge, optionsFor, steadyArrivals, waitFor } from "./plan.js";

export const options = optionsFor(steadyArrivals);

/** @returns {string} */
export function setup() {
    const closes_at = new Date(Date.now() + 86400000).toISOString();
    return call(operator, "POST", "/v1/auctions", { ...terms, opening_price: 1, increment: 1, closes_at }).id;
}

/**
 * Users share no memory, so each bidder checks their own reply against the API.
 * @param {string} lot
 */
export default function (lot) {
    judge("a bid is in the history as it was acknowledged, or was too low", () => {
        const amount = arrival() + 1 + Math.floor(20 * Math.random());
        const { rider, status, told } = postAsStranger(`/v1/auctions/${lot}/bids`, { amount });
        const { bids } = call(rider, "GET", `/v1/auctions/${lot}/bids?mine=true`);
        if (status === 201) return bids.length === 1 && bids[0].number === told.number && bids[0].amount === amount;
        return told.code === "bid_too_low" && bids.length === 0;
    });
}

/** @param {string} lot */
export function teardown(lot) {
    const path = `/v1/auctions/${lot}`;
    call(operator, "PATCH", path, { closes_at: new Date().toISOString() });
    judge("the highest bid won, and has the only order", () => {
        const winner = waitFor("the winner", () => call(operator, "GET", path).winner_id);
        const best = listed(`${path}/bids?limit=500`, "bids").reduce((a, b) => (b.amount > a.amount ? b : a));
        const { orders } = call(operator, "GET", `/v1/orders?auction_id=${lot}`);
        const [{ buyer_id, amount }] = orders;
        return winner === best.bidder_id && orders.length === 1 && buyer_id === winner && amount === best.amount;
    });
}
