// A flash sale: new buyers arrive at a constant rate, and each wants one of STOCK items.
import { call, operator } from "./api.js";
import { listed, postAsStranger, terms } from "./market.js";
import { judge, optionsFor, steadyArrivals, stock } from "./plan.js";

export const options = optionsFor(steadyArrivals);

/** @returns {string} */
export function setup() {
    return call(operator, "POST", "/v1/sales", { ...terms, price: 100, stock, hold_s: 3600 }).id;
}

/**
 * Users share no memory, so each buyer checks their own reply against the API.
 * @param {string} sale
 */
export default function (sale) {
    judge("a buyer has the order they were told of, or the sale is sold out", () => {
        const { rider, status, told } = postAsStranger(`/v1/sales/${sale}/orders`, { quantity: 1 });
        const { orders } = call(rider, "GET", `/v1/orders?sale_id=${sale}`);
        if (status === 201) return orders.length === 1 && orders[0].id === told.id;
        return told.code === "sold_out" && orders.length === 0;
    });
}

/** @param {string} sale */
export function teardown(sale) {
    const { remaining } = call(operator, "PATCH", `/v1/sales/${sale}`, { closes_at: new Date().toISOString() });
    const orders = listed(`/v1/orders?sale_id=${sale}&limit=500`, "orders");
    judge("nothing is oversold", () => orders.length <= stock);
    judge("no stock is stranded", () => orders.length + remaining === stock);
}
