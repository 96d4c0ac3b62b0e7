// The link as one would first build it: Node.js with ws, TLS, and one GEOADD for each message.
// Usage: node link.js PORT CERTIFICATE KEY, with FLAGFALL_REDIS_URL and FLAGFALL_TOKEN_SECRET set.
const crypto = require("crypto");
const fs = require("fs");
const https = require("https");
const { createClient } = require("redis");
const { WebSocketServer } = require("ws");

const [port, certificate, key] = process.argv.slice(2);
const redis = createClient({ url: process.env.FLAGFALL_REDIS_URL });

/**
 * @param {import("http").IncomingMessage} request
 * @returns {string | undefined} the driver's id, if their token is good
 */
function driverOf(request) {
    const [head, claims, signature] = (request.headers.authorization || "").replace("Bearer ", "").split(".");
    const hmac = crypto.createHmac("sha256", process.env.FLAGFALL_TOKEN_SECRET);
    if (signature !== hmac.update(`${head}.${claims}`).digest("base64url")) return undefined;
    const { sub, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    return exp > Date.now() / 1000 ? sub : undefined;
}

/**
 * @param {import("ws").WebSocket} link
 * @param {string} driver
 */
function serve(link, driver) {
    let count = 0;
    let stored = Promise.resolve();
    link.on("error", () => link.terminate());
    link.on("message", (bytes) => {
        const [text, message] = [bytes.toString(), ++count];
        if (text === "sync") {
            stored.then(() => link.send(JSON.stringify({ message, accepted: 0, dropped: [], offers: [], trips: [] })));
        } else {
            const { lat, lon } = JSON.parse(text);
            stored = redis.sendCommand(["GEOADD", "baseline", String(lon), String(lat), driver]);
        }
    });
}

const server = https.createServer({ cert: fs.readFileSync(certificate), key: fs.readFileSync(key) });
new WebSocketServer({ server }).on("connection", (link, request) => {
    const driver = driverOf(request);
    if (driver) serve(link, driver);
    else link.close(1008);
});
redis.connect().then(() => server.listen({ host: "127.0.0.1", port: Number(port), backlog: 4096 }));
