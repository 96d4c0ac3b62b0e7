// Finds addresses by their words, and names places by their nearest address.
import { getOnce, getOptional, recentAnswers } from "../api/optional.js";
import { h } from "../ui/dom.js";
import { latLng, metresBetween, shownCity } from "./city-map.js";

/** @typedef {Point & {label: string}} Address */

const SUGGESTIONS_MAX = 6;
/** A place that is further than this from its nearest address is only said to be near it. */
const AT_ADDRESS_M = 40;

const nearest = recentAnswers();

/** @param {Json} city @param {string} words @param {Point} near @returns {Promise<Address[]>} */
export async function searchAddresses(city, words, near) {
    return (await getOnce("/v1/addresses", { city: city.id, q: words, ...near, limit: SUGGESTIONS_MAX })).addresses;
}

/**
 * Makes the page go on calling a place what the user chose it as, though a shop and a house number may share the spot.
 * @param {Address} address
 */
export function rememberAddress(address) {
    nearest.put(latLng(address).join(), Promise.resolve({ addresses: [address] }));
}

/**
 * @param {Point} point
 * @param {boolean} [isRough] whether the point has been rounded, so that the address only tells the neighbourhood
 * @returns {Promise<string>} its coordinates, if no address is known
 */
export async function placeName({ lat, lon }, isRough) {
    const reply = await nearest.get([lat, lon].join(), () => getOptional("/v1/addresses", { lat, lon, limit: 1 }));
    const [address] = reply ? reply.addresses : [];
    if (isRough) return `Around ${address ? address.label : `${lat.toFixed(2)}, ${lon.toFixed(2)}`}`;
    if (!address) return `${lat.toFixed(5)}, ${lon.toFixed(5)}`;
    return metresBetween(address, { lat, lon }) > AT_ADDRESS_M ? `Near ${address.label}` : address.label;
}

/**
 * An element that gets a place's name when it is known, so that no view waits for it. A city without a map has none.
 * @param {Point} point
 * @param {boolean} [isRough]
 */
export function placeElement(point, isRough) {
    if (!shownCity.hasMap) return null;
    const element = h("bdi", "…");
    placeName(point, isRough).then((name) => (element.textContent = name));
    return element;
}

/** @param {Json} trip @param {boolean} [isRough] @returns {[string, Content][]} its two ends, for facts() */
export const endFacts = (trip, isRough) =>
    trip.erased
        ? []
        : [
              ["From", placeElement(trip.pickup, isRough)],
              ["To", placeElement(trip.dropoff, isRough)],
          ];
