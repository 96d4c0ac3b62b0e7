// The frame of every page: its bar, its tabs, its panel, and its map.
import { getAll } from "./api/client.js";
import { me, signOut, wasRefused } from "./api/session.js";
import { newCityMap } from "./map/city-map.js";
import { button, errorNotice, fill, h, set, viewSwitcher } from "./ui/dom.js";
import { local } from "./ui/format.js";

/**
 * @typedef {object} Shell
 * @property {Json} city the chosen one, or undefined if there is none
 * @property {import("./map/city-map.js").CityMap} cityMap
 * @property {(view: View) => void} show puts a view in the panel
 * @property {(id?: string) => Promise<void>} choose reloads the cities, and shows this one or the last one shown
 * @property {HTMLElement} banner
 * @typedef {(shell: Shell, signal: AbortSignal) => Content} View
 */

/** @param {string} role */
function signInNotice(role) {
    const command = `flagfall token --role ${role} --sub NAME --link`;
    const lead = me.role
        ? `This page is for the ${role} role, and your link is for another.`
        : wasRefused
          ? "Your sign-in has ended."
          : "You are not signed in.";
    return h(
        "main.gate",
        h("h1", "Flagfall"),
        h("p", lead),
        h("p", "Open the link that this prints:"),
        h("code", command)
    );
}

/** @param {Record<string, View>} tabs @param {View} current @param {(view: View) => void} open */
const tabButtons = (tabs, current, open) =>
    Object.entries(tabs).map(([name, view]) =>
        set(
            button(name, () => open(view), "tab"),
            { "aria-current": String(view === current) }
        )
    );

/**
 * @param {string} role
 * @param {Record<string, View>} tabs
 * @param {{extras?: Content, watch?: (shell: Shell) => void, start?: (shell: Shell) => void}} options
 *     `start` runs once the city is shown. `watch` runs at once, since alarms must not wait for the city.
 */
export async function openShell(role, tabs, { extras, watch, start } = {}) {
    if (me.role !== role) return fill(document.body, signInNotice(role));
    const [panel, area, banner] = [h("div.panel.stack"), h("div.chart"), h("div.banner")];
    const picker = /** @type {HTMLSelectElement} */ (set(h("select"), { "aria-label": "City" }));
    const bar = set(h("nav"), { "aria-label": "Sections" });
    const switchTo = viewSwitcher(panel);
    let tab = Object.values(tabs)[0];
    fill(
        document.body,
        h("header", h("h1", "Flagfall"), picker, h("span.who", me.sub), extras, button("Sign out", signOut, "link")),
        banner,
        h("main", h("div.side", bar, panel), area, set(h("p.trouble", "Reconnecting…"), { role: "status" })),
        set(h("div"), { id: "toasts", "aria-live": "polite" })
    );

    /** @type {Shell} */
    const shell = {
        city: undefined,
        cityMap: newCityMap(area),
        banner,
        show(view) {
            if (Object.values(tabs).includes(view)) fill(bar, tabButtons(tabs, (tab = view), shell.show));
            switchTo((signal) => view(shell, signal));
            panel.scrollTop = 0;
        },
        async choose(id = localStorage.getItem("flagfall city") || "") {
            const cities = await getAll("/v1/cities", "cities");
            shell.city = cities.find((city) => city.id === id) || cities[0];
            const option = (/** @type {Json} */ city) =>
                set(h("option", city.name), { value: city.id, selected: city === shell.city });
            fill(picker, cities.map(option));
            local.timeZone = shell.city && shell.city.timezone;
            picker.hidden = !shell.city;
            area.classList.toggle("empty", !shell.city);
            if (shell.city) localStorage.setItem("flagfall city", shell.city.id);
            switchTo(() => h("p.notice", "Loading…"));
            if (shell.city) await shell.cityMap.showCity(shell.city);
            shell.show(tab);
        },
    };
    /** @param {string} [id] @returns {Promise<void>} */
    const choose = (id) =>
        shell.choose(id).catch((error) =>
            fill(
                panel,
                errorNotice(error),
                button("Try again", () => choose(id))
            )
        );
    picker.addEventListener("change", () => choose(picker.value));
    fill(panel, h("p.notice", "Loading…"));
    if (watch) watch(shell);
    await choose();
    if (start) start(shell);
}

/**
 * Wraps a view that needs a city, so that it shows a notice while there is none.
 * @param {View} view
 * @returns {View}
 */
export const inCity = (view) => (shell, signal) =>
    shell.city ? view(shell, signal) : h("p.notice", "There is no city yet.");
