"use strict";
/* The line to the server. A request names the position that it answers, so sending one again is always safe. */
const Line = (() => {
  const [RETRY_MS, PATIENCE_MS] = [1000, 35000];
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let mark = null;
  let listening = new AbortController();

  /** Calls onNews with each reply for ever, and onFault with "offline" or "refused" when there is none. */
  async function listen(onNews, onFault) {
    for (;;) {
      // A browser has few connections to one server, so a tab that nobody sees holds none.
      if (document.hidden)
        await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      const own = (listening = new AbortController());
      const alarm = setTimeout(() => own.abort(), PATIENCE_MS);
      let [news, status] = [null, 0];
      try {
        const reply = await fetch(mark === null ? "news" : `news?after=${mark}`, { signal: own.signal });
        status = reply.status;
        news = reply.ok ? await reply.json() : null;
      } catch {
        // The server is away, or the request was called off.
      }
      clearTimeout(alarm);
      if (own.signal.aborted) continue;
      if (news) {
        mark = news.mark;
        onNews(news);
      } else {
        if (status !== 429) onFault(status === 403 ? "refused" : "offline");
        mark = status === 429 ? mark : null; // Asked with no mark, a server that is back answers at once.
        await pause(RETRY_MS);
      }
    }
  }

  /** Ask for the game as it stands, as a new page would. */
  function startAfresh() {
    mark = null;
    listening.abort();
  }

  /** Resolves to the server's reply, however many tries that takes. */
  async function send(path, body) {
    for (;;) {
      const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
      const reply = await fetch(path, request).catch(() => null);
      if (reply && ![408, 429, 502, 503, 504].includes(reply.status)) return reply;
      await pause(RETRY_MS);
    }
  }

  document.addEventListener("visibilitychange", () => document.hidden && listening.abort());
  return { listen, startAfresh, send, pause };
})();
