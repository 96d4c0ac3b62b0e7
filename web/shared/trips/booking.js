// Compares the quotes between a ride's two ends, and books: for a rider, or for an operator with a caller on the line.
import { get, post, urlPath } from "../api/client.js";
import { me } from "../api/session.js";
import { shownCity } from "../map/city-map.js";
import { errorNotice, fill, h, set, toast } from "../ui/dom.js";
import { distance, durationText, humanize, money, price } from "../ui/format.js";
import { formDialog } from "../ui/forms.js";
import { entry, row } from "../ui/widgets.js";
import { endsChooser } from "./ends.js";

/** @typedef {import("../shell.js").Shell} Shell @typedef {import("../ui/forms.js").Field} Field */

/** This stands in for the passenger, since an operator gets quotes before asking for the caller's name. */
const CALLER = { name: "A caller" };

/**
 * The kinds of ride that a city offers, each as its label and the options to get a quote with.
 * @param {Json} city
 * @returns {[string, Json][]}
 */
function choices(city) {
    const classes = city.class_tariffs.map((/** @type {Json} */ { vehicle_class }) => [
        humanize(vehicle_class),
        { vehicle_class },
    ]);
    return [
        ...(city.products.includes("ride") ? [["Taxi", {}], ...classes] : []),
        ...(city.products.includes("pool") ? [["Shared", { product: "pool" }]] : []),
    ];
}

/**
 * The city of a pickup. Outside every city it is the one on show, and the quote's refusal then tells the user why.
 * @param {Point} pickup
 * @param {Json} shown
 */
async function cityAt(pickup, shown) {
    const { city } = await get("/v1/places", pickup);
    return city ? get(urlPath`/v1/cities/${city}`) : shown;
}

/** @param {Json} quote @param {Json} rideOptions @returns {Field[]} */
function bookingFields(quote, rideOptions) {
    const { currency } = quote.fare;
    const { bidding } = quote;
    const isForCaller = me.role === "operator";
    const bounds = bidding && `Your price, from ${money(bidding.min, currency)} to ${money(bidding.max, currency)}`;
    return /** @type {Field[]} */ (
        [
            isForCaller && { name: "name", label: "Caller's name" },
            isForCaller && { name: "phone", label: "Phone number", optional: true },
            bidding && { name: "price", label: bounds, type: "money", currency, value: bidding.price },
            { name: "note", label: "Note for the driver", optional: true },
            { name: "seats", label: "Seats", type: "number", value: 1 },
            !isForCaller && { name: "voucher", label: "Voucher code", optional: true },
            !rideOptions.product && {
                name: "pickup_at",
                label: "For later, on the city's clock",
                type: "datetime-local",
                optional: true,
            },
            { name: "pin", label: "Ask for a PIN at pickup", type: "checkbox" },
        ].filter(Boolean)
    );
}

/**
 * Returns the booking form's action, which never books at another fare than the one last shown. A quote holds only for
 * the exact ride that it was made for, and only briefly, so a new one is fetched if the passenger, the seats or the
 * time differ, or if it has expired.
 * @param {Json} ride as quoted
 * @param {Json} quote
 */
function bookingAction(ride, quote) {
    /** @param {Json} wanted */
    async function quoteAgain(wanted) {
        const shown = price(quote.fare);
        [ride, quote] = [wanted, await post("/v1/quotes", wanted)];
        if (price(quote.fare) === shown) return;
        throw new Error(`The fare is now ${price(quote.fare)}, not ${shown}. Press Book again to take it.`);
    }
    return async (/** @type {Json} */ { name, phone, seats, pickup_at, ...extras }) => {
        const wanted = { ...ride, passenger: name && { name, phone }, seats, pickup_at };
        const book = () => post("/v1/ride-requests", { ...wanted, ...extras, quote_id: quote.id });
        if (JSON.stringify(wanted) !== JSON.stringify(ride)) await quoteAgain(wanted);
        return book()
            .catch((error) => (error.code === "quote_expired" ? quoteAgain(wanted).then(book) : Promise.reject(error)))
            .catch((error) =>
                error.code === "just_booked" ? toast("That ride is booked already.") : Promise.reject(error)
            );
    };
}

/** @param {string} name @param {Json} quote */
function quoteContent(name, quote) {
    const noCar = quote.partial ? "The wait is not known" : "No car is near";
    const wait = quote.pickup_eta_s === null ? noCar : `${durationText(quote.pickup_eta_s)} away`;
    const notes = [
        wait,
        distance(quote.distance_m),
        durationText(quote.duration_s) + (quote.source === "estimate" ? " (estimate)" : ""),
        quote.surge > 1 && `surge ×${quote.surge}`,
    ];
    const fare = `${quote.pricing === "metered" || quote.bidding ? "about " : ""}${price(quote.fare)}`;
    return [row(h("strong", name), h("strong", fare)), h("small", notes.filter(Boolean).join(" · "))];
}

/** @param {Shell} shell @param {AbortSignal} signal @param {(trip: Json) => void} onBooked */
export function bookingView(shell, signal, onBooked) {
    /** @type {Ends} */
    let ends = {};
    const [prompt, quotes] = [set(h("h2"), { "aria-live": "polite" }), h("div.stack")];

    /** @param {[string, Json]} choice */
    async function offer([name, rideOptions]) {
        const ride = { ...ends, ...rideOptions, seats: 1, passenger: me.role === "operator" ? CALLER : undefined };
        const quote = await post("/v1/quotes", ride);
        return h(
            "li",
            entry(name, quoteContent(name, quote), async () => {
                const title = `${name}, ${price(quote.fare)}`;
                const trip = await formDialog(
                    title,
                    bookingFields(quote, rideOptions),
                    "Book",
                    bookingAction(ride, quote)
                );
                return trip ? onBooked(trip) : update(ends);
            })
        );
    }

    /** @param {Ends} chosen */
    async function update(chosen) {
        ends = chosen;
        const hint = shownCity.hasMap
            ? "Type an address, or tap the map."
            : "Tap the map, or move it and use its centre.";
        fill(prompt, !ends.pickup ? "Where from?" : !ends.dropoff ? "Where to?" : "Choose a ride");
        fill(quotes, h("p.notice", ends.pickup && ends.dropoff ? "Getting quotes…" : hint));
        if (!ends.pickup || !ends.dropoff) return;
        const shown = await cityAt(ends.pickup, shell.city)
            .then((city) => Promise.all(choices(city).map(offer)))
            .then((items) => h("ul.list", items), errorNotice);
        if (ends === chosen) fill(quotes, shown);
    }

    const { boxes, controls } = endsChooser(shell, signal, update);
    return [prompt, boxes, quotes, controls];
}
