// The Bookings tab, where a driver claims rides that are booked ahead, and gives them back.
import { post, urlPath } from "../shared/api/client.js";
import { endFacts } from "../shared/map/addresses.js";
import { fitToTrip, markEnds } from "../shared/map/routes.js";
import { button, childController, h, keyed } from "../shared/ui/dom.js";
import { distance, durationText, price, timeText } from "../shared/ui/format.js";
import { REASON, formDialog } from "../shared/ui/forms.js";
import { pagedList } from "../shared/ui/paged-list.js";
import { actions, card, facts, row } from "../shared/ui/widgets.js";

/** @param {Json} booking */
const claim = ({ id }) =>
    post(urlPath`/v1/trips/${id}/claim`).catch((error) => {
        throw error.code === "not_found" ? new Error("That booking is no longer open.") : error;
    });

/** @param {Json} booking */
const giveBack = ({ id, version }) =>
    formDialog("Give this booking back? You cannot claim it again.", [REASON], "Give it back", (values) =>
        post(urlPath`/v1/trips/${id}/cancel`, { ...values, version })
    );

/** @type {import("../shared/shell.js").View} */
export function bookings({ city, cityMap }, signal) {
    const layer = cityMap.addLayer(signal);
    let showing = childController(signal);

    /** @param {Json} booking */
    function showOnMap(booking) {
        showing.abort();
        showing = childController(signal);
        markEnds(layer.clearLayers(), booking);
        fitToTrip(cityMap, showing.signal, booking);
    }

    /** @param {Json} booking @param {boolean} isOwn */
    function bookingCard(booking, isOwn) {
        /** @param {(booking: Json) => Promise<unknown>} step */
        const act = (step) => () =>
            step(booking).finally(() => {
                layer.clearLayers();
                return Promise.all([own.refresh(), open.refresh()]);
            });
        const element = card(
            row(h("h3", timeText(booking.pickup_at)), h("strong", price(booking.fare))),
            facts([
                ...endFacts(booking, !isOwn),
                ["Trip", `${distance(booking.distance_m)}, ${durationText(booking.duration_s)}`],
                ["Fare", booking.pricing === "metered" && "By the meter"],
                ["Seats", booking.needs.seats],
            ]),
            actions(
                isOwn ? button("Give back", act(giveBack)) : button("Claim", act(claim)),
                button("Show on the map", () => showOnMap(booking))
            )
        );
        return keyed(booking.id, element);
    }

    /** @param {Json} query @param {string} none */
    function list(query, none) {
        const draw = (/** @type {Json} */ booking) => bookingCard(booking, Boolean(query.mine));
        return pagedList(signal, "/v1/bookings", query, "bookings", none, draw, ["Sooner", "Later"]);
    }

    const own = list({ mine: true }, "You hold no booking.");
    const open = list({ city: city.id }, "No booking is open.");
    return [
        h("h2", "Your bookings"),
        h("small", "Be online in good time. Each comes as an offer, which you must accept."),
        own,
        h("h2", "Open bookings"),
        h("small", "Places are right to about a kilometre until you claim the booking."),
        open,
    ];
}
