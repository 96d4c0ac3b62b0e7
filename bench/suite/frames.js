// Run in the console's page by console.py: times its frames, and looks at what the map has drawn.
const [seconds, pans, done] = arguments;
const [chart, canvas] = [document.querySelector(".chart"), document.querySelector("canvas.dots")];
const box = chart.getBoundingClientRect();

// A drag round a circle, with one move a frame, as a mouse gives.
function drag(type, ms) {
    const clientX = box.x + box.width / 2 + 40 * Math.cos(ms / 300);
    const clientY = box.y + box.height / 2 + 40 * Math.sin(ms / 300);
    if (pans) chart.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX, clientY, buttons: 1 }));
}

// Of a copy, since reading a canvas can change how the browser draws it.
function pixels() {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    return new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
}

const [before, times, places] = [pixels(), [], new Set()];

function finish() {
    const after = pixels();
    done({
        gaps_ms: times.slice(1).map((time, index) => time - times[index]),
        painted: after.filter(Boolean).length,
        changed: after.some((pixel, index) => pixel !== before[index]),
        panned: places.size > 1,
    });
}

function onFrame(now) {
    times.push(now);
    places.add(canvas.style.transform);
    const isOver = now - times[0] > 1000 * seconds && times.length > 10;
    drag(isOver ? "mouseup" : "mousemove", now - times[0]);
    if (isOver) finish();
    else requestAnimationFrame(onFrame);
}

drag("mousedown", 0);
requestAnimationFrame(onFrame);
