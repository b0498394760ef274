"use strict";
/* What the browser keeps between visits: the person's settings, and the time that they have spent on their turn. */
const Memory = (() => {
  const inThisVisit = new Map(); // A browser may forbid storage.

  function read(name) {
    try {
      return localStorage.getItem(name) ?? inThisVisit.get(name) ?? null;
    } catch {
      return inThisVisit.get(name) ?? null;
    }
  }

  function write(name, value) {
    try {
      localStorage.setItem(name, value);
    } catch {
      inThisVisit.set(name, String(value));
    }
  }

  return { read, write };
})();

const Clock = (() => {
  const NAME = `thinking ${new URL(".", location).pathname.slice(-8)}`; // One for each link, without its whole secret.
  let running = null;

  function msSpentOn(turn) {
    const [storedTurn, ms] = JSON.parse(Memory.read(NAME)) ?? [];
    return storedTurn === turn ? ms : 0;
  }

  /** From now on, time counts for this turn. With null, it does not count. */
  function countFor(turn) {
    if (running) Memory.write(NAME, JSON.stringify([running.turn, performance.now() - running.zero]));
    running = turn && { turn, zero: performance.now() - msSpentOn(turn) };
  }

  function stop(turn) {
    countFor(null);
    return msSpentOn(turn) / 1000;
  }

  addEventListener("pagehide", () => countFor(null));
  return { countFor, stop };
})();
