// What a trip's rider and its driver can both do: call for help, and rate each other.
import { at, get, post } from "./api.js";
import { button, fill, h, set, toast } from "./dom.js";
import { ask } from "./forms.js";

/** @param {string} tripId @param {() => Point | undefined} [position] */
export function sosButton(tripId, position = () => undefined) {
    const fields = [
        { name: "note", label: "What is wrong? In danger, call the emergency services too.", optional: true },
    ];
    return button(
        "SOS",
        () =>
            ask("Alert the dispatcher", fields, "Send SOS", async (values) => {
                await post(at`/v1/trips/${tripId}/sos`, { ...values, position: position() });
                toast("The dispatcher has been alerted.");
            }),
        "danger"
    );
}

/** @param {string} tripId @param {string} whom */
export function ratingBox(tripId, whom) {
    const box = h("div.stack");
    const thank = (/** @type {number} */ stars) => fill(box, h("p.quiet", `You gave your ${whom} ${stars} of 5.`));
    const stars = [1, 2, 3, 4, 5].map((count) =>
        set(
            button(
                "★",
                async () => {
                    await post(at`/v1/trips/${tripId}/rating`, { stars: count });
                    thank(count);
                },
                "star"
            ),
            { "aria-label": `${count} of 5` }
        )
    );
    get(at`/v1/trips/${tripId}/ratings`).then(
        ({ ratings }) => {
            if (ratings.length) thank(ratings[0].stars);
            else fill(box, h("h3", `Rate your ${whom}`), h("div.stars", stars));
        },
        () => null
    );
    return box;
}
