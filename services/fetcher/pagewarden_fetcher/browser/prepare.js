// Runs in every frame before the page's own scripts.
(() => {
  // These open sockets that no HTTP proxy sees.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];
  if (window !== top) return;

  let changes = 0;
  new MutationObserver(() => changes++).observe(document, { childList: true, characterData: true, subtree: true });

  // A value often comes from a request that a short timer starts, with nothing to show for it meanwhile.
  const LONGEST_AWAITED_MS = 3000;
  const timers = new Set();
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (action, delay, ...rest) => {
    if (typeof action !== "function" || delay > LONGEST_AWAITED_MS) return set(action, delay, ...rest);
    const timer = set(() => {
      timers.delete(timer);
      action.apply(window, rest);
    }, delay);
    timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    timers.delete(timer);
    clear(timer);
  };

  const refreshes = () => {
    const refresh = document.querySelector("meta[http-equiv=refresh i][content*=url i]");
    return Number(parseFloat(refresh?.content) * 1000 <= LONGEST_AWAITED_MS);
  };

  Object.defineProperty(window, Symbol.for("pagewarden.activity"), {
    value: () => (document.readyState === "loading" ? null : [changes, timers.size + refreshes()]),
  });
})();
