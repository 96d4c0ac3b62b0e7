// Formats money, times and distances for people to read.
import { CURRENCY_DECIMALS, CURRENCY_DECIMALS_DEFAULT } from "/shared/constants.js";
import { now } from "../api/clock.js";

/**
 * The decimals that ISO 4217 gives a currency. The browser is not asked, since it has other figures for a few.
 * @param {string} currency
 */
export const decimals = (currency) =>
    currency in CURRENCY_DECIMALS ? CURRENCY_DECIMALS[currency] : CURRENCY_DECIMALS_DEFAULT;

/** @param {number} amount in the minor unit @param {string} currency */
export function money(amount, currency) {
    const digits = decimals(currency);
    const style = { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
    return (amount / 10 ** digits).toLocaleString(undefined, style);
}

/** @param {Json} fare */
export const price = (fare) => money(fare.amount, fare.currency);

/** @param {string} name such as in_progress */
export const humanize = (name) => name[0].toUpperCase() + name.slice(1).replace(/_/g, " ");

/** @param {number} seconds */
export function durationText(seconds) {
    if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
    return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {number} metres */
export const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

/**
 * The time zone of the chosen city, in which all times are shown.
 * @type {{timeZone?: string}}
 */
export const local = {};

/**
 * Formats a time, with its date unless that is today.
 * @param {string} time
 * @param {"medium" | "short"} [timeStyle] with seconds, or without
 */
export function timeText(time, timeStyle = "short") {
    const { timeZone } = local;
    const moment = new Date(time);
    const day = (/** @type {Date} */ date) =>
        date.toLocaleDateString(undefined, { timeZone, day: "numeric", month: "short" });
    const clock = moment.toLocaleTimeString(undefined, { timeZone, timeStyle });
    const isToday = day(moment) === day(new Date(now())) && Math.abs(+moment - now()) < 86400000;
    return isToday ? clock : `${day(moment)}, ${clock}`;
}
