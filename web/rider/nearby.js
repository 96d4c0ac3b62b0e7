// The free cars around the middle of the map.
import { get, pause } from "../shared/api.js";
import { newDots } from "../shared/dots.js";

/** @type {ReturnType<typeof newDots>} */
let dots;

/** @param {import("../shared/shell.js").Shell} shell @param {AbortSignal} signal */
export async function showNearbyCars({ chart }, signal) {
    dots = dots || newDots(chart.map);
    signal.addEventListener("abort", () => dots.show([]));
    for (; !signal.aborted; await pause(3000)) {
        const { drivers } = await get("/v1/nearby", { ...chart.centre(), radius_m: 10000, limit: 50 }).catch(() => ({
            drivers: [],
        }));
        if (!signal.aborted) dots.show(drivers.map((/** @type {Json} */ car) => ({ ...car, state: "idle" })));
    }
}
