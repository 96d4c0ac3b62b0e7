// Going home: a driver names a place, and for a while is offered only trips towards it.
import { placeElement, placeName, rememberAddress, searchAddresses } from "../shared/map/addresses.js";
import { pin, shownCity } from "../shared/map/city-map.js";
import { addressBox } from "../shared/trips/address-box.js";
import { button, fill, h } from "../shared/ui/dom.js";
import { timeText } from "../shared/ui/format.js";
import { actions, row } from "../shared/ui/widgets.js";
import { setHome } from "./shift.js";

/** @typedef {import("../shared/shell.js").View} View */

/** @param {Json} home as the driver's state has it */
export const homeRow = (home) =>
    row(
        h(
            "div",
            h("strong", `Going home until ${timeText(home.until)}`),
            h("small", "Only trips towards ", placeElement(home) || "the H on the map")
        ),
        button("End", () => setHome(null))
    );

/** @param {View} back what to show afterwards @returns {View} */
export const homeChooser = (back) => (shell, signal) => {
    const { city, cityMap } = shell;
    const [layer, controls] = [cityMap.addLayer(signal), actions()];
    /** @type {Point | undefined} */
    let home;
    const box = addressBox("home", "Home address", {
        search: (words) => searchAddresses(city, words, cityMap.centre()),
        onChoose(address) {
            rememberAddress(address);
            mark({ lat: address.lat, lon: address.lon });
            cityMap.fitTo([address]);
            // A phone's keyboard would cover the buttons.
            if (matchMedia("(pointer: coarse)").matches) box.input.blur();
        },
        onClear: () => place(undefined),
    });

    /** @param {Point} point */
    async function start(point) {
        await setHome(point);
        if (!signal.aborted) shell.show(back);
    }

    /** @param {Point | undefined} point */
    function mark(point) {
        home = point;
        layer.clearLayers();
        if (point) pin(point, "home", { onDrag: place }).addTo(layer);
        fill(
            controls,
            point && button("Head this way", () => start(point), "primary"),
            button("Map's centre", () => place(cityMap.centre())),
            button("Back", () => shell.show(back))
        );
    }

    /** @param {Point | undefined} point */
    async function place(point) {
        mark(point);
        box.settle(point ? "…" : "");
        const name = point && shownCity.hasMap && (await placeName(point));
        if (name && home === point && box.input.value === "…") box.settle(name);
    }

    cityMap.onPick(signal, place);
    mark(undefined);
    const how = shownCity.hasMap ? "Type the address, or tap the map." : "Tap the map where it is.";
    return [
        h("h2", "Where is home?"),
        shownCity.hasMap && box.element,
        h("p.quiet", `${how} For two hours you will be offered only trips in that direction.`),
        controls,
    ];
};
