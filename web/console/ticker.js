// A worker that tells the page when to poll for alarms, because a hidden page's own timers may run only once a minute.
setInterval(() => postMessage("tick"), 2000);
