// Asks the browser for the device's position.

/** @param {GeolocationPositionError} error */
export function whyNoPosition(error) {
    if (!isSecureContext) return "A browser gives its position only over HTTPS.";
    return error.code === error.PERMISSION_DENIED
        ? "This page is not allowed to know your position. Allow that in the browser's settings, or use the map."
        : "Your position cannot be found just now.";
}

/** @returns {Promise<Point>} */
export const browserPosition = () =>
    new Promise((resolve, reject) =>
        navigator.geolocation.getCurrentPosition(
            ({ coords }) => resolve({ lat: coords.latitude, lon: coords.longitude }),
            (error) => reject(new Error(whyNoPosition(error))),
            { enableHighAccuracy: true, timeout: 15000 }
        )
    );
