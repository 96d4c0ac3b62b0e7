// A worker that says when to look for alarms. A hidden page's own timers may run only once a minute.
setInterval(() => postMessage("tick"), 2000);
