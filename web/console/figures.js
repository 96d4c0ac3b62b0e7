// The parts of the console's figures and small charts.
import { h, set } from "../shared/ui/dom.js";

/** @param {string} name @param {Record<string, Json>} attributes @param {(Node | string)[]} content */
export function svg(name, attributes, ...content) {
    const element = set(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
    element.append(...content);
    return element;
}

/** @param {string} name @param {Content} value @param {Content} [chart] */
export const figure = (name, value, chart) => h("div.figure", h("small", name), h("strong", value), chart);
