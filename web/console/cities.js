// The Cities tab, which adds and edits cities, their tariffs and their zones.
import { DISPATCH_MODES, PRICINGS, VEHICLE_CLASSES, ZONE_KINDS } from "/shared/constants.js";
import { call, get, getToEdit, urlPath } from "../shared/api/client.js";
import { button, h, keyed, liveElement, set, toast } from "../shared/ui/dom.js";
import { humanize, money } from "../shared/ui/format.js";
import { formDialog, warningDialog } from "../shared/ui/forms.js";
import { actions, badge, entry, listOf, row } from "../shared/ui/widgets.js";

/** @typedef {import("../shared/shell.js").Shell} Shell @typedef {import("../shared/ui/forms.js").Field} Field */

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
const DISPATCH_TIMES = [
    ["next_trip_s", "Offer a next trip this many seconds before a ride ends (0 for never)"],
    ["planning_s", "In busy streets, plan for up to this many seconds before offering (0 offers at once)"],
];

/** @param {string[][]} names @param {Field["currency"]} currency @param {Json} values @returns {Field[]} */
const moneyFields = (names, currency, values) =>
    names.map(([name, label]) => ({ name, label, type: "money", currency, value: values[name] || 0 }));

/** @param {Shell} shell */
const cityPath = (shell) => urlPath`/v1/cities/${shell.city.id}`;

/**
 * Opens a form with a city's or a zone's present values. Saving is refused if somebody else has changed it meanwhile.
 * @param {Shell} shell
 * @param {string} path
 * @param {(item: Json) => {title: string, fields: Field[], change: (values: Json) => Json}} describe
 */
async function edit(shell, path, describe) {
    const { item, unchanged } = await getToEdit(path);
    const { title, fields, change } = describe(item);
    await formDialog(title, fields, "Save", async (values) => {
        await call("PUT", path, change(values), unchanged);
        await shell.choose(shell.city.id);
    });
}

/** @param {Shell} shell @param {string} path @param {(item: Json) => string} question */
async function remove(shell, path, question) {
    const { item, unchanged } = await getToEdit(path);
    await formDialog(question(item), [], "Remove it", async () => {
        await call("DELETE", path, undefined, unchanged);
        await shell.choose(shell.city.id);
    });
}

/**
 * Creates a city or a zone only if its id is free, so that it cannot replace an existing one and its settings.
 * @param {string} path
 * @param {Json} body
 */
const create = (path, body) =>
    call("PUT", path, body, { headers: { "If-None-Match": "*" } }).catch((error) => {
        throw error.code === "precondition_failed" ? new Error("That id is taken. Choose another.") : error;
    });

/** @param {Shell} shell */
const editTariff = (shell) =>
    edit(shell, cityPath(shell), ({ currency, tariff }) => ({
        title: `Tariff, in ${currency}`,
        fields: [
            ...moneyFields([...RATES, ...FEES], currency, tariff),
            { name: "pricing", label: "Pricing", choices: PRICINGS, value: tariff.pricing },
        ],
        change: (values) => ({ tariff: values }),
    }));

/**
 * The fields that a class's tariff may leave empty. It then follows the city's value, even when that changes.
 * @param {Json} city
 * @param {Json} own what the class sets
 * @returns {Field[]}
 */
function inheritedFields({ currency, tariff }, own) {
    /** @type {[string, string]} */
    const citysPricing = ["", `The city's: ${tariff.pricing}`];
    return [
        ...moneyFields(FEES, currency, own).map((field) => ({
            ...field,
            value: own[field.name],
            optional: true,
            placeholder: `The city's: ${money(tariff[field.name] || 0, currency)}`,
        })),
        { name: "pricing", label: "Pricing", choices: [citysPricing, ...PRICINGS], value: own.pricing },
    ];
}

/** @param {Json} city */
const classesWithoutTariff = (city) =>
    VEHICLE_CLASSES.filter((name) => !city.class_tariffs.some((/** @type {Json} */ own) => own.vehicle_class === name));

/** @param {Shell} shell @param {string} [vehicleClass] left out to add one */
const editClassTariff = (shell, vehicleClass) =>
    edit(shell, cityPath(shell), (city) => {
        const own = city.class_tariffs.find((/** @type {Json} */ each) => each.vehicle_class === vehicleClass);
        const others = city.class_tariffs.filter((/** @type {Json} */ each) => each !== own);
        const choices = vehicleClass ? [vehicleClass] : classesWithoutTariff(city);
        return {
            title: `A class's tariff, in ${city.currency}`,
            fields: [
                { name: "vehicle_class", label: "Class", choices },
                ...moneyFields(RATES, city.currency, own || city.tariff),
                ...inheritedFields(city, own || {}),
            ],
            change: (values) => ({ class_tariffs: [...others, { ...own, ...values }] }),
        };
    });

/** @param {Shell} shell */
const editDispatch = (shell) =>
    edit(shell, cityPath(shell), ({ dispatch }) => ({
        title: "Dispatch",
        fields: [
            { name: "mode", label: "Mode", choices: DISPATCH_MODES, value: dispatch.mode },
            { name: "pin", label: "Every ride needs a PIN", type: "checkbox", value: dispatch.pin },
            ...DISPATCH_TIMES.map(([name, label]) => ({ name, label, type: "number", value: dispatch[name] })),
        ],
        change: (values) => ({ dispatch: values }),
    }));

/** @param {Json} city @param {Json} zone @returns {Field[]} */
const zoneFields = (city, zone) => [
    { name: "name", label: "Name", value: zone.name },
    { name: "kind", label: "Kind", choices: ZONE_KINDS, value: zone.kind || "rank" },
    ...moneyFields(ZONE_FARES, city.currency, zone),
];

/** @param {Shell} shell @param {string} path */
const editZone = (shell, path) =>
    edit(shell, path, (zone) => ({
        title: `Zone of ${shell.city.name}`,
        fields: zoneFields(shell.city, zone),
        change: (values) => values,
    }));

/** @param {Shell} shell @param {Json} named @param {Json} boundary */
async function addZone(shell, named, boundary) {
    const { city } = shell;
    const fields = [{ name: "id", label: "Id", value: named.id }, ...zoneFields(city, named)];
    const zone = await formDialog(`Zone of ${city.name}`, fields, "Save", async ({ id, ...values }) => {
        const made = await create(urlPath`/v1/cities/${city.id}/zones/${id}`, { ...values, boundary });
        await shell.choose(city.id);
        return made;
    });
    if (zone && zone.warnings) await warningDialog("The zone was added, but check its outline", zone.warnings);
}

/** @param {Shell} shell @param {Json} named @param {Json} boundary */
function addCity(shell, named, boundary) {
    const currency = () =>
        /** @type {HTMLInputElement} */ (
            document.querySelector("[name=currency]") || { value: "" }
        ).value.toUpperCase();
    return formDialog(
        "New city",
        [
            { name: "id", label: "Id", value: named.id },
            { name: "name", label: "Name", value: named.name },
            { name: "currency", label: "Currency, such as USD" },
            { name: "timezone", label: "Time zone", value: Intl.DateTimeFormat().resolvedOptions().timeZone },
            ...moneyFields(RATES, currency, {}),
        ],
        "Add the city",
        async ({ id, name, timezone, base, per_km, per_minute, minimum }) => {
            const tariff = { base, per_km, per_minute, minimum };
            if (!Object.values(tariff).some(Boolean))
                throw new Error("Give the city a tariff. With every rate at 0, its rides would be free.");
            await create(urlPath`/v1/cities/${id}`, { name, timezone, currency: currency(), tariff, boundary });
            await shell.choose(id);
        }
    );
}

/**
 * Parses a JSON file. Windows may have saved it as UTF-16, which its byte order mark reveals.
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
    const use = await formDialog(
        file.name,
        [{ name: "use", label: "Add it as", choices }],
        "Go on",
        (values) => values.use
    );
    if (use) await (use === "city" ? addCity(shell, named, boundary) : addZone(shell, named, boundary));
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

/** @param {Shell} shell @param {Json} city @param {Json} tariff the city's, or a class's */
function tariffEntry(shell, city, tariff) {
    const { vehicle_class } = tariff;
    /** @param {string[]} part */
    const describe = ([name, label]) =>
        name in tariff
            ? `${label} ${money(tariff[name], city.currency)}`
            : `${label} ${money(city.tariff[name] || 0, city.currency)} (the city's)`;
    const title = h("strong", vehicle_class ? humanize(vehicle_class) : "Any car");
    return entry(
        vehicle_class || "any",
        [
            row(title, badge(tariff.pricing || city.tariff.pricing)),
            [RATES, FEES].map((parts) => h("small", parts.map(describe).join(" · "))),
        ],
        () => (vehicle_class ? editClassTariff(shell, vehicle_class) : editTariff(shell))
    );
}

/** @param {Shell} shell @param {Json} zone */
function zoneEntry(shell, zone) {
    const path = cityPath(shell) + urlPath`/zones/${zone.id}`;
    const element = row(
        entry(zone.id, row(h("strong", zone.name), badge(zone.kind)), () => editZone(shell, path)),
        button("Remove", () => remove(shell, path, ({ name }) => `Remove ${name}?`), "link")
    );
    return keyed(zone.id, element);
}

/** @type {import("../shared/shell.js").View} */
export function cities(shell, signal) {
    if (!shell.city) return [h("h2", "Add your first city"), dropArea(shell)];
    const path = cityPath(shell);
    const removeCity = () => remove(shell, path, ({ name }) => `Remove ${name}, with its tariffs and zones?`);
    return [
        dropArea(shell),
        h("h2", "Tariffs"),
        liveElement(
            signal,
            5000,
            () => get(path),
            (city) => [
                listOf([city.tariff, ...city.class_tariffs], "", (tariff) => tariffEntry(shell, city, tariff)),
                actions(
                    classesWithoutTariff(city).length > 0 &&
                        button("Add a class's tariff", () => editClassTariff(shell)),
                    button(`Dispatch: ${city.dispatch.mode}`, () => editDispatch(shell))
                ),
            ]
        ),
        h("h2", "Zones"),
        liveElement(
            signal,
            10000,
            () => get(`${path}/zones`),
            ({ zones }) => listOf(zones, "The city has no zones.", (zone) => zoneEntry(shell, zone))
        ),
        actions(button("Remove this city", removeCity, "danger")),
    ];
}
