"use strict";
/* The line to the server. A request names the position that it answers, so sending one again is always safe. */
const Line = (() => {
  const NEWS_MS = 3000; // The server answers within this, even when it has no news.
  const [RETRY_MS, LATE_MS, GIVE_UP_MS] = [1000, 2 * NEWS_MS, 10000];
  const WORTH_RETRYING = [0, 408, 429, 502, 503, 504];
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let mark = null;
  let listening = new AbortController();

  /** One try. The status is 0 if no whole reply came in time. */
  async function ask(address, request, caller = new AbortController()) {
    const alarm = setTimeout(() => caller.abort(), GIVE_UP_MS);
    try {
      const reply = await fetch(address, { ...request, signal: caller.signal });
      return { ok: reply.ok, status: reply.status, content: reply.status === 200 ? await reply.json() : null };
    } catch {
      return { ok: false, status: 0, content: null };
    } finally {
      clearTimeout(alarm);
    }
  }

  /** Calls onNews with each reply for ever, and onFault with "offline" or "refused" when there is none. */
  async function listen(onNews, onFault) {
    for (;;) {
      // A browser has few connections to one server, so a tab that nobody sees holds none.
      if (document.hidden)
        await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      const own = (listening = new AbortController());
      const alarm = setTimeout(() => onFault("offline"), LATE_MS);
      const { status, content: news } = await ask(mark === null ? "news" : `news?after=${mark}`, {}, own);
      clearTimeout(alarm);
      if (own.signal.aborted) continue;
      if (news) {
        mark = news.mark;
        onNews(news);
      } else {
        if (status !== 429) onFault(status === 403 ? "refused" : "offline");
        await pause(RETRY_MS);
      }
    }
  }

  /** Ask for the game as it stands, as a new page would. */
  function startAfresh() {
    mark = null;
    listening.abort();
  }

  /** Resolves to the server's reply as { ok, status, content }, however many tries that takes. */
  async function send(path, body) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    for (;;) {
      const reply = await ask(path, request);
      if (!WORTH_RETRYING.includes(reply.status)) return reply;
      await pause(RETRY_MS);
    }
  }

  document.addEventListener("visibilitychange", () => document.hidden && listening.abort());
  return { listen, startAfresh, send, pause, NEWS_MS };
})();
