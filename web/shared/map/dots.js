// Draws thousands of moving dots on one canvas, which costs far less than a Leaflet marker for each.
import { h } from "../ui/dom.js";

const GLIDE_MS = 1500;

/** @type {Record<string, string>} */
export const DOT_COLOURS = {
    offline: "#9aa5b1",
    idle: "#16a34a",
    offered: "#f59e0b",
    busy: "#2563eb",
    waiting: "#e11d48",
};

/** @typedef {Point & {id?: string, state: string}} Dot */

/**
 * Projects a point to Web Mercator, with both axes running from 0 to 1.
 * @param {Point} point
 */
function project({ lat, lon }) {
    return [lon / 360 + 0.5, 0.5 - Math.atanh(Math.sin((lat * Math.PI) / 180)) / (2 * Math.PI)];
}

/** @param {Leaflet} map */
export function newDots(map) {
    const canvas = /** @type {HTMLCanvasElement} */ (h("canvas.dots"));
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    (map.getPane("dots") || map.createPane("dots")).append(canvas);
    /** @type {{dot: Dot, from: number[], to: number[], x: number, y: number}[]} */
    let placed = [];
    let [since, frame] = [0, 0];

    function clear() {
        const [size, corner] = [map.getSize(), map.containerPointToLayerPoint([0, 0])];
        const [width, height] = [Math.round(size.x * devicePixelRatio), Math.round(size.y * devicePixelRatio)];
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
        Object.assign(canvas.style, {
            width: `${size.x}px`,
            height: `${size.y}px`,
            transform: `translate(${corner.x}px, ${corner.y}px)`,
        });
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        pen.clearRect(0, 0, size.x, size.y);
    }

    /**
     * Paints the dots of one state. Past a few thousand dots, plain squares look the same and cost far less.
     * @param {string} state
     */
    function paint(state) {
        const radius = placed.length > 2000 ? 1.5 : placed.length > 300 ? 3.5 : 5.5;
        Object.assign(pen, { fillStyle: DOT_COLOURS[state], strokeStyle: "#ffffff", lineWidth: 1.5 });
        for (const { dot, x, y } of placed) {
            if (dot.state !== state) continue;
            if (radius < 2) {
                pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
                continue;
            }
            pen.beginPath();
            if (state === "waiting") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
            else pen.arc(x, y, radius, 0, 2 * Math.PI);
            pen.fill();
            pen.stroke();
        }
    }

    const progress = () => Math.min(1, (performance.now() - since) / GLIDE_MS);

    function draw() {
        const [share, world, origin] = [progress(), 256 * 2 ** map.getZoom(), map.getPixelBounds().min];
        for (const each of placed) {
            each.x = (each.from[0] + (each.to[0] - each.from[0]) * share) * world - origin.x;
            each.y = (each.from[1] + (each.to[1] - each.from[1]) * share) * world - origin.y;
        }
        clear();
        Object.keys(DOT_COLOURS).forEach(paint);
        canvas.hidden = false;
        frame = share < 1 ? requestAnimationFrame(draw) : 0;
    }

    const redraw = () => (frame = frame || requestAnimationFrame(draw));
    map.on("move zoomend resize", redraw);
    map.on("zoomanim", () => {
        cancelAnimationFrame(frame);
        [frame, canvas.hidden] = [0, true];
    });

    return {
        /**
         * Replaces the dots. Those with an id glide from their previous positions.
         * @param {Dot[]} dots
         */
        show(dots) {
            const share = matchMedia("(prefers-reduced-motion)").matches ? NaN : progress();
            const before = new Map(placed.map((each) => [each.dot.id, each]));
            placed = dots.map((dot) => {
                const [to, old] = [project(dot), dot.id && share >= 0 && before.get(dot.id)];
                return {
                    dot,
                    to,
                    from: old ? old.from.map((from, axis) => from + (old.to[axis] - from) * share) : to,
                    x: 0,
                    y: 0,
                };
            });
            const isStill = placed.every(({ from, to }) => from[0] === to[0] && from[1] === to[1]);
            since = isStill ? -Infinity : performance.now();
            redraw();
        },

        /**
         * The dot nearest to a spot on the screen, if any is within a few pixels.
         * @param {{x: number, y: number}} spot
         */
        near(spot) {
            const away = (/** @type {{x: number, y: number}} */ each) => Math.hypot(each.x - spot.x, each.y - spot.y);
            const [nearest] = placed.filter((each) => away(each) < 12).sort((one, other) => away(one) - away(other));
            return nearest && nearest.dot;
        },
    };
}
