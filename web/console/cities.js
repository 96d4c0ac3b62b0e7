// Cities, their tariffs and their zones.
import { at, call, get } from "../shared/api.js";
import { button, h, live, set, toast } from "../shared/dom.js";
import { money, words } from "../shared/format.js";
import { VEHICLE_CLASSES, ask } from "../shared/forms.js";
import { actions, badge, entry, listOf, row } from "../shared/parts.js";

/** @typedef {import("../shared/shell.js").Shell} Shell @typedef {import("../shared/forms.js").Field} Field */

const FILE_MAX = 16 * 1024 * 1024;
const RATES = [
    ["base", "Flagfall"],
    ["per_km", "Per km"],
    ["per_minute", "Per minute"],
    ["minimum", "Minimum"],
];
const FEES = [
    ["waiting_per_minute", "Waiting, per minute"],
    ["cancellation_fee", "Cancellation fee"],
];
const ZONE_FARES = [
    ["surcharge", "Pickup surcharge"],
    ["dropoff_surcharge", "Drop-off surcharge"],
    ["flat_fare", "Flat fare"],
];

/** @param {string[][]} names @param {Field["currency"]} currency @param {Json} values @returns {Field[]} */
const moneyFields = (names, currency, values) =>
    names.map(([name, label]) => ({ name, label, type: "money", currency, value: values[name] || 0 }));

/**
 * Without what the server works out.
 * @param {Json} item
 */
function asInput(item) {
    const input = { ...item };
    ["id", "city", "area_km2", "bbox", "neighbours"].forEach((name) => delete input[name]);
    return input;
}

/**
 * Reads the city afresh, so as to undo nobody else's change.
 * @param {Shell} shell
 * @param {(city: Json) => Json} change
 */
async function editCity(shell, change) {
    const path = at`/v1/cities/${shell.city.id}`;
    const city = asInput(await get(path));
    await call("PUT", path, { ...city, ...change(city) });
    await shell.choose(shell.city.id);
}

/** @param {Shell} shell @param {Json} tariff @param {boolean} isOfClass */
function editTariff(shell, tariff, isOfClass) {
    const fields = [
        ...moneyFields([...RATES, ...FEES], shell.city.currency, tariff),
        { name: "pricing", label: "Pricing", choices: ["upfront", "metered"], value: tariff.pricing },
    ];
    if (isOfClass)
        fields.unshift({
            name: "vehicle_class",
            label: "Class",
            choices: VEHICLE_CLASSES,
            value: tariff.vehicle_class,
        });
    return ask(`Tariff, in ${shell.city.currency}`, fields, "Save", (values) =>
        editCity(shell, (city) => {
            const others = city.class_tariffs.filter(
                (/** @type {Json} */ each) => each.vehicle_class !== values.vehicle_class
            );
            return isOfClass
                ? { class_tariffs: [...others, { ...tariff, ...values }] }
                : { tariff: { ...city.tariff, ...values } };
        })
    );
}

/** @param {Shell} shell */
function editDispatch(shell) {
    const { mode, pin } = shell.city.dispatch;
    return ask(
        "Dispatch",
        [
            { name: "mode", label: "Mode", choices: ["direct", "grab", "bid"], value: mode },
            { name: "pin", label: "Every ride needs a PIN", type: "checkbox", value: pin },
        ],
        "Save",
        (values) => editCity(shell, (city) => ({ dispatch: { ...city.dispatch, ...values } }))
    );
}

/** @param {Shell} shell @param {Json} zone @param {Json} [boundary] of a new one */
function editZone(shell, zone, boundary) {
    const { city } = shell;
    const fields = [
        { name: "name", label: "Name", value: zone.name },
        { name: "kind", label: "Kind", choices: ["rank", "airport", "no_pickup", "area"], value: zone.kind },
        ...moneyFields(ZONE_FARES, city.currency, zone),
    ];
    if (boundary) fields.unshift({ name: "id", label: "Id", value: zone.id });
    return ask(`Zone of ${city.name}`, fields, "Save", async (values) => {
        const path = at`/v1/cities/${city.id}/zones/${values.id || zone.id}`;
        if (boundary) await refuseIfTaken(path);
        await call("PUT", path, { ...asInput({ ...zone, ...values }), boundary });
        await shell.choose(city.id);
    });
}

/**
 * A new outline must not quietly replace an old one's settings.
 * @param {string} path
 */
async function refuseIfTaken(path) {
    if (await get(path).catch(() => null)) throw new Error("That id is taken. Choose another.");
}

/** @param {Shell} shell @param {Json} named @param {Json} boundary */
function addCity(shell, named, boundary) {
    const currency = () =>
        /** @type {HTMLInputElement} */ (
            document.querySelector("[name=currency]") || { value: "" }
        ).value.toUpperCase();
    return ask(
        "New city",
        [
            { name: "id", label: "Id", value: named.id },
            { name: "name", label: "Name", value: named.name },
            { name: "currency", label: "Currency, such as USD" },
            { name: "timezone", label: "Time zone", value: Intl.DateTimeFormat().resolvedOptions().timeZone },
            ...moneyFields(RATES, currency, {}),
        ],
        "Add the city",
        async ({ id, name, timezone, ...tariff }) => {
            await refuseIfTaken(at`/v1/cities/${id}`);
            await call("PUT", at`/v1/cities/${id}`, {
                name,
                timezone,
                currency: currency(),
                tariff: { ...tariff, currency: undefined },
                boundary,
            });
            await shell.choose(id);
        }
    );
}

/**
 * Windows saves text as UTF-16, with a mark that says which way round.
 * @param {File} file
 */
async function readJson(file) {
    if (file.size > FILE_MAX) throw new Error(`${file.name} is over 16 MiB.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
    try {
        return JSON.parse(new TextDecoder(encoding).decode(bytes));
    } catch (/** @type {Json} */ error) {
        throw new Error(`${file.name} is not GeoJSON: ${error.message}`);
    }
}

/** @param {string} name */
const idFrom = (name) =>
    name
        .normalize("NFD")
        .replace(/\p{Mark}/gu, "")
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .slice(0, 40)
        .replace(/^-|-$/g, "");

/** @param {Shell} shell @param {File} file */
async function takeFile(shell, file) {
    const boundary = await readJson(file);
    const name = file.name.replace(/\.[^.]*$/, "").replace(/_/g, " ");
    const named = { name, id: idFrom(name) };
    /** @type {[string, string][]} */
    const choices = [["city", "A new city"]];
    if (shell.city) choices.unshift(["zone", `A zone of ${shell.city.name}`]);
    const use = await ask(file.name, [{ name: "use", label: "Add it as", choices }], "Go on", (values) => values.use);
    if (use) await (use === "city" ? addCity(shell, named, boundary) : editZone(shell, named, boundary));
}

/** @param {Shell} shell */
function dropArea(shell) {
    const input = /** @type {HTMLInputElement} */ (set(h("input"), { type: "file", accept: ".geojson,.json" }));
    const area = h(
        "label.drop",
        h("strong", "Drop a GeoJSON file here"),
        h("span", "to add a city or a zone, or choose one"),
        input
    );
    /** @param {File | undefined} file */
    const take = (file) =>
        file &&
        takeFile(shell, file)
            .catch((error) => toast(error.message, true))
            .then(() => (input.value = ""));
    input.addEventListener("change", () => take(/** @type {FileList} */ (input.files)[0]));
    area.addEventListener("dragover", (event) => event.preventDefault());
    area.addEventListener("drop", (event) => {
        event.preventDefault();
        take(/** @type {DataTransfer} */ (event.dataTransfer).files[0]);
    });
    return area;
}

/** @type {import("../shared/shell.js").View} */
export function cities(shell, signal) {
    const { city } = shell;
    if (!city) return [h("h2", "Add your first city"), dropArea(shell)];
    /** @param {Json} tariff */
    const tariffEntry = (tariff) =>
        entry(
            tariff.vehicle_class || "any",
            [
                row(h("strong", tariff.vehicle_class ? words(tariff.vehicle_class) : "Any car"), badge(tariff.pricing)),
                h("small", RATES.map(([name, label]) => `${label} ${money(tariff[name], city.currency)}`).join(" · ")),
            ],
            () => editTariff(shell, tariff, Boolean(tariff.vehicle_class))
        );
    /** @param {Json} zone */
    const remove = (zone) =>
        ask(`Remove ${zone.name}?`, [], "Remove it", () =>
            call("DELETE", at`/v1/cities/${city.id}/zones/${zone.id}`).then(() => shell.choose(city.id))
        );
    /** @param {Json} zone */
    const zoneEntry = (zone) =>
        row(
            entry(zone.id, row(h("strong", zone.name), badge(zone.kind)), () => editZone(shell, zone)),
            button("Remove", () => remove(zone), "link")
        );
    return [
        dropArea(shell),
        h("h2", "Tariffs"),
        listOf([city.tariff, ...city.class_tariffs], "", tariffEntry),
        actions(
            button("Add a class's tariff", () => editTariff(shell, city.tariff, true)),
            button(`Dispatch: ${city.dispatch.mode}`, () => editDispatch(shell))
        ),
        h("h2", "Zones"),
        live(
            signal,
            10000,
            () => get(at`/v1/cities/${city.id}/zones`),
            ({ zones }) => listOf(zones, "The city has no zones.", zoneEntry)
        ),
    ];
}
