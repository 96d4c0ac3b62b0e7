// Shows the free cars around the middle of the map.
import { get, sleep } from "../shared/api/client.js";
import { newDots } from "../shared/map/dots.js";

/** @type {ReturnType<typeof newDots>} */
let dots;

/** @param {import("../shared/shell.js").Shell} shell @param {AbortSignal} signal */
export async function showNearbyCars({ cityMap }, signal) {
    dots = dots || newDots(cityMap.map);
    signal.addEventListener("abort", () => dots.show([]));
    for (; !signal.aborted; await sleep(3000)) {
        const { drivers } = await get("/v1/nearby", { ...cityMap.centre(), radius_m: 10000, limit: 50 }).catch(() => ({
            drivers: [],
        }));
        if (!signal.aborted) dots.show(drivers.map((/** @type {Json} */ car) => ({ ...car, state: "idle" })));
    }
}
