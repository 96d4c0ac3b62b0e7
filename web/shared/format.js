// Money, times and distances as people read them.
import { now } from "./clock.js";

/** ISO 4217's decimals, where they are not two. Browsers have others for a few. */
const DECIMALS = [
    /BIF|CLP|DJF|GNF|ISK|JPY|KMF|KRW|PYG|RWF|UGX|UYI|VND|VUV|XAF|XOF|XPF/,
    /^$/,
    /^$/,
    /BHD|IQD|JOD|KWD|LYD|OMR|TND/,
    /CLF|UYW/,
];

/** @param {string} currency */
export function decimals(currency) {
    const found = DECIMALS.findIndex((pattern) => pattern.test(currency));
    return found < 0 ? 2 : found;
}

/** @param {number} amount in the minor unit @param {string} currency */
export function money(amount, currency) {
    const digits = decimals(currency);
    const style = { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
    return (amount / 10 ** digits).toLocaleString(undefined, style);
}

/** @param {Json} fare */
export const price = (fare) => money(fare.amount, fare.currency);

/** @param {string} name such as in_progress */
export const words = (name) => name[0].toUpperCase() + name.slice(1).replace(/_/g, " ");

/** @param {number} seconds */
export function span(seconds) {
    if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
    return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {number} metres */
export const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

/**
 * Times are shown as the chosen city has them.
 * @type {{timeZone?: string}}
 */
export const local = {};

/**
 * With its date, unless that is today's.
 * @param {string} time
 * @param {"medium" | "short"} [timeStyle] with seconds, or without
 */
export function when(time, timeStyle = "short") {
    const { timeZone } = local;
    const moment = new Date(time);
    const day = (/** @type {Date} */ date) =>
        date.toLocaleDateString(undefined, { timeZone, day: "numeric", month: "short" });
    const clock = moment.toLocaleTimeString(undefined, { timeZone, timeStyle });
    const isToday = day(moment) === day(new Date(now())) && Math.abs(+moment - now()) < 86400000;
    return isToday ? clock : `${day(moment)}, ${clock}`;
}
