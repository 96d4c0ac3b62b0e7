// Lets the user choose a ride's two ends, and change either: by address, by a tap on the map, or by dragging its pin.
import { me } from "../api/session.js";
import { placeName, rememberAddress, searchAddresses } from "../map/addresses.js";
import { latLng, shownCity } from "../map/city-map.js";
import { browserPosition } from "../map/position.js";
import { fitToTrip, markEnds } from "../map/routes.js";
import { button, childController, fill, h } from "../ui/dom.js";
import { actions } from "../ui/widgets.js";
import { addressBox } from "./address-box.js";

/**
 * @param {import("../shell.js").Shell} shell
 * @param {AbortSignal} signal
 * @param {(ends: Ends) => void} onChange called at once, and then with each change
 */
export function endsChooser({ city, cityMap }, signal, onChange) {
    /** @type {Ends} */
    let ends = {};
    /**
     * The end that a tap on the map sets.
     * @type {End}
     */
    let aim = "pickup";
    /** This aborts at the next change, so that a route that comes late does not move the map. */
    let showing = childController(signal);
    const [layer, controls] = [cityMap.addLayer(signal), actions()];
    const boxes = { pickup: endBox("pickup", "Pickup address"), dropoff: endBox("dropoff", "Drop-off address") };

    /** @param {End} end @param {string} label */
    function endBox(end, label) {
        const box = addressBox(end, label, {
            search: (words) => searchAddresses(city, words, (end === "dropoff" && ends.pickup) || cityMap.centre()),
            onChoose: (address) => chooseAddress(end, address),
            onClear: () => place(end, undefined),
        });
        box.input.addEventListener("focus", () => aimAt(end));
        return box;
    }

    /** @param {End} end */
    function aimAt(end) {
        aim = end;
        Object.values(boxes).forEach((box) => box.element.classList.toggle("aimed", box === boxes[end]));
    }

    /** @param {Ends} chosen @param {End} changed */
    function update(chosen, changed) {
        ends = chosen;
        showing.abort();
        showing = childController(signal);
        aimAt(!ends.pickup ? "pickup" : !ends.dropoff ? "dropoff" : changed);
        markEnds(layer.clearLayers(), ends, place);
        fill(
            controls,
            !ends.pickup && me.role === "rider" && button("From here", startHere),
            !(ends.pickup && ends.dropoff) && button("Map's centre", () => place(aim, cityMap.centre())),
            (ends.pickup || ends.dropoff) && button("Start again", startAgain)
        );
        onChange(ends);
    }

    /** @param {End} end @param {Point | undefined} point */
    async function place(end, point) {
        const { input, settle } = boxes[end];
        update({ ...ends, [end]: point }, end);
        settle(point ? "…" : "");
        const name = point && shownCity.hasMap && (await placeName(point));
        if (name && ends[end] === point && input.value === "…") settle(name);
    }

    /** @param {End} end @param {import("../map/addresses.js").Address} address */
    function chooseAddress(end, address) {
        const point = { lat: address.lat, lon: address.lon };
        rememberAddress(address);
        update({ ...ends, [end]: point }, end);
        if (aim !== end) {
            cityMap.fitTo([point]);
            return boxes[aim].input.focus();
        }
        fitToTrip(cityMap, showing.signal, ends);
        // A phone's keyboard would cover the quotes.
        if (matchMedia("(pointer: coarse)").matches) boxes[end].input.blur();
    }

    async function startHere() {
        const pickup = await browserPosition();
        cityMap.map.panTo(latLng(pickup));
        place("pickup", pickup);
    }

    function startAgain() {
        Object.values(boxes).forEach((box) => box.settle(""));
        update({}, "pickup");
    }

    cityMap.onPick(signal, (point) => place(aim, point));
    startAgain();
    return { boxes: shownCity.hasMap && h("div.ends", boxes.pickup.element, boxes.dropoff.element), controls };
}
