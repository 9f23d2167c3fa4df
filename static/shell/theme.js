// A plain script, run before the first paint, so that a dark room never gets a white flash.
// Django's admin keeps its theme under the same name: "light", "dark" or "auto".
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
