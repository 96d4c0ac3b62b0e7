// Gets the attention of an operator who is looking elsewhere: a sound, a notification, and the tab's title.
import { button } from "../shared/ui/dom.js";

const TITLE = document.title;
const audio = new AudioContext();
const canNotify = "Notification" in window;

/**
 * A browser allows neither sound nor notifications until the user has pressed something, so this button asks them to.
 */
export const allowButton = button("Allow alarms to alert me", allow, "primary");

function offerToAllow() {
    allowButton.hidden = audio.state === "running" && !(canNotify && Notification.permission === "default");
}

async function allow() {
    if (canNotify) await Notification.requestPermission();
    offerToAllow();
}

audio.addEventListener("statechange", offerToAllow);
for (const name of ["click", "keydown"]) addEventListener(name, () => audio.resume(), true);
offerToAllow();

/** Plays a two-tone siren for most of a second. */
export function sound() {
    if (audio.state !== "running") return void audio.resume();
    const [tone, volume, start] = [audio.createOscillator(), audio.createGain(), audio.currentTime];
    [880, 660, 880, 660].forEach((hertz, step) => tone.frequency.setValueAtTime(hertz, start + 0.2 * step));
    volume.gain.value = 0.4;
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.8);
}

/**
 * @param {string} tag replaces an earlier notification with the same tag
 * @param {string} body
 * @param {() => void} onOpen
 */
export function notify(tag, body, onOpen) {
    if (!canNotify || Notification.permission !== "granted") return;
    try {
        new Notification("SOS", { tag, body, requireInteraction: true }).addEventListener("click", () => {
            window.focus();
            onOpen();
        });
    } catch (error) {
        // Phones' browsers let only a service worker notify. The sound and the title remain.
    }
}

/** @param {number} count */
export function showInTitle(count) {
    document.title = count ? `SOS (${count}) · ${TITLE}` : TITLE;
}
