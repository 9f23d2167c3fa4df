// A plain script, run before the first paint, so that a dark room never gets a white flash.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
