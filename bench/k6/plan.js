// What every script shares: its size, its thresholds, and the way an iteration is judged.
import { check, sleep } from "k6";

/**
 * @param {string} name
 * @param {number} fallback
 */
function size(name, fallback) {
    const value = Number(__ENV[name] || fallback);
    if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a whole number above 0`);
    return value;
}

export const users = size("USERS", 20);
export const drivers = size("DRIVERS", 2000);
export const racers = size("RACERS", 50);
export const stock = size("STOCK", 1000);
const duration = `${size("SECONDS", 30)}s`;

/** An open loop: requests leave on time, however slow the replies. */
export const steadyArrivals = {
    executor: "constant-arrival-rate",
    rate: size("RATE", 500),
    preAllocatedVUs: users,
    duration,
};

/** @param {number} vus */
export function busyUsers(vus) {
    return { executor: "constant-vus", vus, duration };
}

/**
 * `checks` is the verdict on correctness, and the other threshold is for speed.
 * @param {object} load
 */
export function optionsFor(load) {
    return {
        scenarios: { load },
        batch: racers,
        batchPerHost: racers,
        thresholds: {
            checks: ["rate==1"],
            "http_req_duration{scenario:load}": [`p(99)<${size("P99_MS", 500)}`],
        },
    };
}

/**
 * Runs a step, and fails the claim if it throws, which k6 alone would only log.
 * @param {string} claim
 * @param {() => boolean} step
 */
export function judge(claim, step) {
    let holds = false;
    try {
        holds = step();
    } catch (error) {
        console.error(String(error));
    }
    check(holds, { [claim]: Boolean });
}

/**
 * Polls slowly enough for a caller's rate limit.
 * @template T
 * @param {string} what
 * @param {() => T | undefined | false} probe
 * @returns {T}
 */
export function waitFor(what, probe) {
    for (const deadline = Date.now() + 20000; Date.now() < deadline; sleep(0.1)) {
        const found = probe();
        if (found) return found;
    }
    throw new Error(`waited in vain for ${what}`);
}
