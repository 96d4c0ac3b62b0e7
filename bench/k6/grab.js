// The grab race: a trip is offered to RACERS drivers, who all accept at once.
import { check, sleep } from "k6";
import execution from "k6/execution";
import http from "k6/http";
import { call, person, request } from "./api.js";
import { addCity, removeCity, setOnline, stand } from "./city.js";
import { bookAndAwaitOffers } from "./offers.js";
import { busyUsers, judge, optionsFor, racers, users } from "./plan.js";

// A race takes as many connections as it has drivers, so there is one for every ten users.
const stands = Math.ceil(users / 10);

export const options = optionsFor(busyUsers(stands));

http.setResponseCallback(http.expectedStatuses({ min: 200, max: 299 }, 409));

/** @param {number} user */
const racersOf = (user) => Array.from({ length: racers }, (_, place) => person("driver", `racer${user}.${place}`));

export function setup() {
    addCity({ mode: "grab", grab_size: racers });
    for (let user = 0; user < stands; user++) setOnline(racersOf(user), true);
}

/** @param {number} user */
function race(user) {
    const [rider, drivers] = [person("rider", `rider${user}`), racersOf(user)];
    const { trip, offers } = bookAndAwaitOffers(rider, drivers, stand(user));
    const accepts = drivers.map((driver, place) => request(driver, "POST", `/v1/offers/${offers[place]}/accept`));
    const statuses = http.batch(accepts).map(({ status }) => status);
    const winners = drivers.filter((_, place) => statuses[place] === 200);
    check(statuses, {
        "exactly one accept gets 200": () => winners.length === 1,
        "the rest get 409": () => statuses.every((status) => status === 200 || status === 409),
    });
    const driver = call(rider, "GET", `/v1/trips/${trip}`).driver_id;
    call(rider, "POST", `/v1/trips/${trip}/cancel`);
    return winners.some(({ id }) => id === driver);
}

export default function () {
    judge("the winner is the trip's driver", () => race(execution.vu.idInTest - 1));
    sleep(0.25); // which keeps everyone under the rate limit
}

export function teardown() {
    removeCity();
    for (let user = 0; user < stands; user++) setOnline(racersOf(user), false);
}
