// The stars that a trip's rider and its driver give each other.
import { get, post, urlPath } from "../api/client.js";
import { button, fill, h, set } from "../ui/dom.js";

/** @param {string} tripId @param {string} whom */
export function ratingBox(tripId, whom) {
    const box = h("div.stack");
    const thank = (/** @type {number} */ stars) => fill(box, h("p.quiet", `You gave your ${whom} ${stars} of 5.`));
    const stars = [1, 2, 3, 4, 5].map((count) =>
        set(
            button(
                "★",
                async () => {
                    await post(urlPath`/v1/trips/${tripId}/rating`, { stars: count });
                    thank(count);
                },
                "star"
            ),
            { "aria-label": `${count} of 5` }
        )
    );
    get(urlPath`/v1/trips/${tripId}/ratings`).then(
        ({ ratings }) => {
            if (ratings.length) thank(ratings[0].stars);
            else fill(box, h("h3", `Rate your ${whom}`), h("div.stars", stars));
        },
        () => null
    );
    return box;
}
