// Who is signed in. A link brings the token in its fragment, which no server or log ever sees.

const name = `flagfall ${location.pathname}`;

function tokenFromLink() {
    const given = new URLSearchParams(location.hash.slice(1)).get("token");
    if (given) {
        sessionStorage.setItem(name, given);
        history.replaceState(null, "", location.pathname);
    }
    return given;
}

export const token = tokenFromLink() || sessionStorage.getItem(name) || "";
addEventListener("hashchange", () => tokenFromLink() && location.reload());

/**
 * The token's claims. They are not verified, since they are only displayed and the server checks every call.
 * @returns {{sub?: string, role?: string}}
 */
function claims() {
    try {
        const bytes = atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"));
        return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    } catch (error) {
        return {};
    }
}

export const me = claims();

/** Whether it was the server that ended the last sign-in. */
export const wasRefused = sessionStorage.getItem(name) === "";

/** @param {boolean} [isRefused] */
export function signOut(isRefused) {
    if (isRefused) sessionStorage.setItem(name, "");
    else sessionStorage.removeItem(name);
    location.reload();
}
