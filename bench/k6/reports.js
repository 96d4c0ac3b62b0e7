// Location reports at a constant arrival rate, from drivers who take turns.
import execution from "k6/execution";
import { call, operator, person } from "./api.js";
import { addCity, removeCity, spot } from "./city.js";
import { drivers, judge, optionsFor, steadyArrivals } from "./plan.js";

export const options = optionsFor(steadyArrivals);

export function setup() {
    addCity();
}

/**
 * A driver goes up and down a kilometre of street, 40 m a lap.
 * @param {number} number
 * @param {number} lap
 */
function report(number, lap) {
    const driver = person("driver", String(number));
    const { lat, lon } = spot(number);
    const place = { lat: lat + 0.00036 * Math.abs((lap % 50) - 25), lon };
    return { driver, place, reply: call(driver, "POST", "/v1/locations", place) };
}

export default function () {
    const turn = execution.scenario.iterationInTest;
    judge("the report is accepted", () => {
        return report(turn % drivers, Math.floor(turn / drivers)).reply.accepted === 1;
    });
}

export function teardown() {
    for (let number = 0; number < Math.min(drivers, 20); number++) {
        judge("a driver is where they last said", () => {
            const { driver, place } = report(number, 12.5);
            /** @type {{drivers: {id: string}[]}} */
            const found = call(operator, "GET", `/v1/nearby?lat=${place.lat}&lon=${place.lon}&radius_m=1`);
            return found.drivers.some(({ id }) => id === driver.id);
        });
    }
    removeCity();
}
