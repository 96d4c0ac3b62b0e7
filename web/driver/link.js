// The link: one WebSocket, on which fixes go up and the driver's work is pushed down. It is opened again whenever it
// ends or stops answering. docs/api-guide.md has the protocol.
import { sleep } from "../shared/api/client.js";
import { token } from "../shared/api/session.js";

/** A link that takes this long to open, or to answer `sync`, is dead. */
const ANSWER_MS = 10000;
/** A browser hides the server's pings, so a link that has been quiet for this long is tested with `sync`. */
const QUIET_MS = 15000;
const CHECK_MS = 3000;
const PAUSE_FIRST_MS = 1000;
const PAUSE_MAX_MS = 15000;

/** @typedef {(work: Json) => void} WorkListener */

/** One WebSocket, from its opening to its end. */
class Connection {
    /** @param {WorkListener} onWork */
    constructor(onWork) {
        this.onWork = onWork;
        /** The numbers of the last message that was sent, and of the last that was refused. */
        this.sent = this.refused = 0;
        /** When work last came, or -Infinity if the service has failed since. */
        this.heardAt = -Infinity;
        /**
         * Who waits for the answer to each `sync`, by its number.
         * @type {Map<number, (isAnswered: boolean) => void>}
         */
        this.waiting = new Map();
        this.onEnd = () => {};
        this.ended = new Promise((resolve) => (this.onEnd = () => resolve(null)));
        this.timer = setTimeout(() => this.end(), ANSWER_MS);

        const address = `${location.origin.replace("http", "ws")}/v1/drivers/me/link`;
        this.socket = new WebSocket(address, ["flagfall", `bearer.${token}`]);
        this.socket.onopen = () => {
            clearTimeout(this.timer);
            this.timer = setInterval(() => this.check(), CHECK_MS);
        };
        this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
        this.socket.onclose = () => this.end();
    }

    /** Does not wait for the server's own close, which a dead network would never bring. */
    end() {
        clearTimeout(this.timer);
        this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
        this.socket.close();
        this.waiting.forEach((settle) => settle(false));
        this.onEnd();
    }

    /** @param {Json} message work, or the problem document of a refusal */
    receive(message) {
        const isWork = "offers" in message;
        if (isWork) {
            this.heardAt = performance.now();
            this.onWork(message);
        } else {
            this.refused = message.message;
        }
        if (message.status >= 500) {
            this.heardAt = -Infinity;
            this.onWork(null);
        }
        const settle = this.waiting.get(message.message);
        if (settle) settle(isWork);
    }

    /** @param {string} text @returns {number} the message's number, or 0 if the link is not open */
    send(text) {
        if (this.socket.readyState !== WebSocket.OPEN) return 0;
        this.socket.send(text);
        return ++this.sent;
    }

    /** @returns {Promise<boolean>} whether the server has handled every message so far */
    async sync() {
        const number = this.send("sync");
        if (!number) return false;
        const timer = setTimeout(() => this.end(), ANSWER_MS);
        const isAnswered = await new Promise((settle) => this.waiting.set(number, settle));
        this.waiting.delete(number);
        clearTimeout(timer);
        return isAnswered;
    }

    check() {
        if (this.waiting.size === 0 && performance.now() - this.heardAt > QUIET_MS) this.sync();
    }
}

/** @type {Connection} */
let connection;
let endPause = () => {};

/**
 * Sends a fix that does not matter if it is lost, since the next one replaces it.
 * @param {Json} fix
 */
export function sendFix(fix) {
    if (connection) connection.send(JSON.stringify(fix));
}

/**
 * Sends fixes that must not be lost. Returns whether the server is known to have taken them.
 * @param {Json[]} fixes
 */
export async function deliverFixes(fixes) {
    const used = connection;
    const number = used && used.send(JSON.stringify(fixes));
    return number > 0 && (await used.sync()) && used.refused < number;
}

/** If the link is waiting to be opened again, opens it now. */
export const hurryLink = () => endPause();

/**
 * Keeps the link open for ever. Its pauses are random, so that phones that lost it together do not return together.
 * @param {WorkListener} onWork gets the driver's work whenever it is told, and null whenever the link cannot tell it
 */
export async function followLink(onWork) {
    addEventListener("online", hurryLink);
    for (let pauseMs = PAUSE_FIRST_MS; ; pauseMs = Math.min(2 * pauseMs, PAUSE_MAX_MS)) {
        const beganAt = performance.now();
        connection = new Connection(onWork);
        await connection.ended;
        onWork(null);
        // A link that is ended as soon as it opens, as when too many pages share a driver, still counts as a failure.
        if (performance.now() - beganAt > PAUSE_MAX_MS) pauseMs = PAUSE_FIRST_MS;
        await Promise.race([sleep(pauseMs * Math.random()), new Promise((end) => (endPause = () => end(null)))]);
    }
}
