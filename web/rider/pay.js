// Paying for an order or a trip.
import { get, post } from "../shared/api.js";
import { button, toast } from "../shared/dom.js";
import { ask } from "../shared/forms.js";

/** @type {[string, string][]} */
const PROVIDERS = [
    ["manual", "Cash"],
    ["stripe", "Card, through Stripe"],
    ["vnpay", "VNPay"],
];

/** @param {{order_id?: string, trip_id?: string}} subject */
export function payButton(subject) {
    async function pay(/** @type {Json} */ values) {
        const { url } = await post("/v1/payments", { ...subject, ...values });
        if (/^https?:/.test(url)) location.assign(url);
        else toast(`Hand the money to ${subject.trip_id ? "your driver" : "the operator"}, who will mark it paid.`);
    }
    return button("Pay", async () => {
        const { providers } = await get("/v1/payments/providers");
        const choices = PROVIDERS.filter(([name]) => providers.includes(name));
        await ask("Pay", [{ name: "provider", label: "By", choices }], "Go on", pay);
    });
}
