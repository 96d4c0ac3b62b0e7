// Searches for the ten nearest drivers at a constant arrival rate, each beside a known driver.
import execution from "k6/execution";
import { call, operator, person } from "./api.js";
import { addCity, removeCity, spot } from "./city.js";
import { drivers, judge, optionsFor, steadyArrivals } from "./plan.js";

const base = optionsFor(steadyArrivals);
// Each driver reports again every 20 s, to stay fresh through a long run.
const refresh = { ...steadyArrivals, exec: "report", rate: drivers, timeUnit: "20s" };

export const options = { ...base, scenarios: { ...base.scenarios, refresh } };

/** @param {number} number */
function reportOf(number) {
    call(person("driver", String(number)), "POST", "/v1/locations", spot(number));
}

export function setup() {
    addCity();
    for (let number = 0; number < drivers; number++) reportOf(number);
}

export function report() {
    reportOf(execution.scenario.iterationInTest % drivers);
}

export default function () {
    const number = execution.scenario.iterationInTest % drivers;
    const { lat, lon } = spot(number);
    judge("the nearest come first, with the driver who is on the spot", () => {
        /** @type {{id: string, distance_m: number}[]} */
        const found = call(operator, "GET", `/v1/nearby?lat=${lat}&lon=${lon}&radius_m=3000&limit=10`).drivers;
        const inOrder = found.slice(1).every((next, index) => found[index].distance_m <= next.distance_m);
        return inOrder && found.some(({ id }) => id === person("driver", String(number)).id);
    });
}

export function teardown() {
    removeCity();
}
