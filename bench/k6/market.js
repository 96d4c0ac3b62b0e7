// What the sale and the auction share: a new rider for each request, and reading lists to their end.
import execution from "k6/execution";
import http from "k6/http";
import { call, operator, person, request } from "./api.js";

http.setResponseCallback(http.expectedStatuses({ min: 200, max: 299 }, 409));

export const terms = { title: "Benchmark", currency: "USD" };

/** The number of this iteration among all users'. */
export const arrival = () => execution.scenario.iterationInTest;

/**
 * Posts as a rider who has not called before.
 * @param {string} path
 * @param {object} body
 */
export function postAsStranger(path, body) {
    const rider = person("rider", `stranger${arrival()}`);
    const [reply] = http.batch([request(rider, "POST", path, body)]);
    return { rider, status: reply.status, told: JSON.parse(reply.body || "{}") };
}

/**
 * @param {string} path with a query
 * @param {string} member
 * @returns {any[]}
 */
export function listed(path, member) {
    const items = [];
    for (let after = ""; ; ) {
        const page = call(operator, "GET", path + after);
        items.push(...page[member]);
        if (page.next === null) return items;
        after = `&after=${page.next}`;
    }
}
