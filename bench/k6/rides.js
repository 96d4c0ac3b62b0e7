// Whole rides: each virtual user is a rider and a driver, from the quote to the drop-off.
import { sleep } from "k6";
import execution from "k6/execution";
import { call, person } from "./api.js";
import { addCity, removeCity, setOnline, stand } from "./city.js";
import { bookAndAwaitOffers } from "./offers.js";
import { busyUsers, judge, optionsFor, users } from "./plan.js";

export const options = optionsFor(busyUsers(users));

/** @param {number} user */
const driverOf = (user) => person("driver", `driver${user}`);
const fleet = () => Array.from({ length: users }, (_, user) => driverOf(user));

export function setup() {
    addCity();
    setOnline(fleet(), true);
}

/** @param {number} user */
function ride(user) {
    const [rider, driver] = [person("rider", `rider${user}`), driverOf(user)];
    const { trip, offers } = bookAndAwaitOffers(rider, [driver], stand(user));
    call(driver, "POST", `/v1/offers/${offers[0]}/accept`);
    for (const action of ["arrive", "start", "complete"]) call(driver, "POST", `/v1/trips/${trip}/${action}`);
    /** @type {{status: string}[]} */
    const events = call(rider, "GET", `/v1/trips/${trip}/events`).events;
    return events.map(({ status }) => status).join() === "searching,accepted,arrived,in_progress,completed";
}

export default function () {
    judge("the ride ends, with its five events in order", () => ride(execution.vu.idInTest - 1));
    sleep(0.25); // which keeps the driver under the rate limit
}

export function teardown() {
    removeCity();
    setOnline(fleet(), false);
}
