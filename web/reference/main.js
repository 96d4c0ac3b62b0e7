// The API reference, drawn from the OpenAPI file.
import { errorNotice, fill, h, set } from "../shared/ui/dom.js";

const METHODS = ["get", "post", "put", "patch", "delete"];

/** @type {Json} */
let spec;

/** @param {Json[]} parts objects' schemas */
const merged = (parts) => ({
    type: "object",
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: parts.flatMap((part) => part.required || []),
});

/** @param {Json} node @returns {Json} */
function resolve(node) {
    if (node.allOf) return node.allOf.length > 1 ? merged(node.allOf.map(resolve)) : resolve(node.allOf[0]);
    if (!node.$ref) return node;
    const [kind, name] = node.$ref.split("/").slice(2);
    return resolve(spec.components[kind][name]);
}

/**
 * Renders a description, with whatever is between backquotes as code.
 * @param {string | undefined} text
 */
const prose = (text) => (text || "").split("`").map((part, index) => (index % 2 ? h("code", part) : part));

/** @param {Json} node @returns {string} */
function typeText(node) {
    const schema = resolve(node);
    if (schema.oneOf) return schema.oneOf.map(typeText).join(" or ");
    if (schema.items) return `list of ${typeText(schema.items)}`;
    const [least, most] = [schema.minimum, schema.maximum];
    return [
        schema.enum ? schema.enum.join(" | ") : schema.format || schema.type || "anything",
        least !== undefined && `from ${least}`,
        most !== undefined && `to ${most}`,
        schema.maxLength && `up to ${schema.maxLength} bytes`,
        schema.nullable && "or null",
        "default" in schema && `(default ${JSON.stringify(schema.default)})`,
    ]
        .filter(Boolean)
        .join(" ");
}

/**
 * The object schema inside a node: the node itself, its items, or its first alternative. It is null if there is none.
 * @param {Json} node
 * @returns {Json}
 */
function objectOf(node) {
    const schema = resolve(node);
    return schema.properties ? schema : schema.items || schema.oneOf ? objectOf(schema.items || schema.oneOf[0]) : null;
}

/**
 * A collapsed section, whose content is drawn only when it is first opened.
 * @param {Content} summary
 * @param {() => Content} draw
 */
function fold(summary, draw) {
    const element = h("details", h("summary", summary));
    element.addEventListener("toggle", () => element.append(h("div.stack", draw())), { once: true });
    return element;
}

/**
 * @param {string} name
 * @param {Json} node
 * @param {boolean} isRequired
 * @param {string} [description]
 * @returns {HTMLElement}
 */
function field(name, node, isRequired, description = resolve(node).description) {
    const line = [
        h("code", name),
        h("span.quiet", ` ${typeText(node)}${isRequired ? ", required" : ""}. `),
        prose(description),
    ];
    return h("li", objectOf(node) ? fold(line, () => fields(node)) : line);
}

/** @param {Json} node */
function fields(node) {
    const object = objectOf(node);
    if (!object) return h("p.quiet", typeText(node));
    const required = object.required || [];
    return h(
        "ul.members",
        Object.entries(object.properties).map(([name, each]) => field(name, each, required.includes(name)))
    );
}

/** @param {string} title @param {Json} node a request's body, or a reply */
function message(title, node) {
    const { description, content = {}, "x-events": events = {}, "x-messages": messages = {} } = resolve(node);
    return [
        h("h3", title),
        h("p", prose(description)),
        Object.values(content).map((/** @type {Json} */ each) => fields(each.schema)),
        h(
            "ul.members",
            Object.entries(events).map(([name, schema]) => field(`event: ${name}`, schema, false)),
            Object.entries(messages).map(([name, schema]) => field(name, schema, false))
        ),
    ];
}

/** @param {Json} operation @param {Json[]} parameters */
function operationContent(operation, parameters) {
    const roles = operation["x-roles"] || [];
    return [
        h("p", prose(operation.description)),
        h("p.quiet", roles.length ? `For: ${roles.join(", ")}` : "It needs no token."),
        parameters.length > 0 && h("h3", "Parameters"),
        h(
            "ul.members",
            parameters
                .map(resolve)
                .map((each) => field(`${each.name} (${each.in})`, each.schema, each.required, each.description))
        ),
        operation.requestBody && message("Body", operation.requestBody),
        Object.entries(operation.responses).map(
            ([status, reply]) => status !== "default" && message(`Reply ${status}`, reply)
        ),
    ];
}

/** @returns {{tag: string, text: string, element: HTMLElement}[]} */
function operations() {
    return Object.entries(spec.paths).flatMap((/** @type {[string, Json]} */ [path, item]) =>
        METHODS.filter((method) => item[method]).map((method) => {
            const operation = item[method];
            const summary = [
                h("span.badge", method.toUpperCase()),
                " ",
                h("code", path),
                h("small", operation.summary),
            ];
            const element = fold(summary, () =>
                operationContent(operation, [...(item.parameters || []), ...(operation.parameters || [])])
            );
            return {
                tag: operation.tags[0],
                text: String(element.textContent).toLowerCase(),
                element: h("li.card", element),
            };
        })
    );
}

function page() {
    const all = operations();
    const search = /** @type {HTMLInputElement} */ (
        set(h("input"), { type: "search", placeholder: "Find a route", "aria-label": "Find a route" })
    );
    const found = h("div.stack");
    function show() {
        const shown = all.filter(({ text }) => text.includes(search.value.toLowerCase()));
        fill(
            found,
            shown.length === 0 && h("p.notice", "No route matches."),
            spec.tags.map((/** @type {Json} */ tag) => {
                const items = shown.filter((each) => each.tag === tag.name).map((each) => each.element);
                return items.length > 0 && [h("h2", tag.description), h("ul.list", items)];
            })
        );
    }
    search.addEventListener("input", show);
    show();
    const errors = fold("Every error is a problem document", () => fields(spec.components.schemas.Problem));
    return [
        h(
            "header",
            h("h1", "Flagfall API"),
            h("span.who", spec.info.version),
            set(h("a", "openapi.yaml"), { href: "/openapi.yaml" })
        ),
        h("main", h("div.panel.stack", search, h("section.card", errors), found)),
    ];
}

fetch("/openapi.json")
    .then((reply) => reply.json())
    .then((read) => {
        spec = read;
        fill(document.body, page());
    })
    .catch((error) => fill(document.body, errorNotice(error)));
