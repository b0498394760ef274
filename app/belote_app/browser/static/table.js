"use strict";
/* The game. The server sends a frame for every position, and this page shows them one by one, at a human pace. */
const { element, say, label } = Felt;
const byId = (id) => document.getElementById(id);
const [PASS, ME] = [32, 0];
const WAIT_MS = { move: 650, fullTrick: 1100, sweep: 330, contract: 500 };
const MOST_BEHIND = 8; // With more frames waiting, the game has gone on in another tab, and this one catches up.

const drawFelt = Felt.table(byId("stage"));
const bidding = biddingBox(byId("bidding"), play);

let terms = null; // The server's last reply.
let waiting = []; // Frames that have come, and have not been shown.
let scores = []; // Of the deals whose end has been shown.
let fault = null;
let shown = null; // { frame, since, gathered, guess, hint, remark }. `guess` is the scene after a move that is on its way.
let isPresenting = false;

// Preferences

function stored(storage, name, value) {
  try {
    return value === undefined ? window[storage].getItem(name) : window[storage].setItem(name, value);
  } catch {
    return null; // A browser may forbid storage.
  }
}

function setLanguage(language) {
  Felt.setLanguage(language);
  for (const node of document.querySelectorAll("[data-says]")) node.textContent = say(node.dataset.says);
  byId("open-help").setAttribute("aria-label", say("help"));
  byId("keys").replaceChildren(
    ...say("keys").map((cells) =>
      element(
        "tr",
        "",
        cells.map((cell) => element("td", "", cell)),
      ),
    ),
  );
  draw();
}

// Drawing

const who = () => ({ names: say("seats"), sides: say("sides"), match: !terms.decks });
const isMyTurn = () =>
  shown?.frame.legal.length > 0 && !shown.guess && !waiting.length && !terms.heldUp && !isTrickOnTable();
const isTrickOnTable = () => shown.frame.scene.tricks.at(-1)?.cards.length === 4 && !shown.gathered;
const reviewAddress = (deal) => `review/${terms.match}/${deal}`;

function makePlayable(node, card, seat, place) {
  if (place !== "hand" || !isMyTurn() || shown.frame.scene.trump === null) return;
  const isLegal = shown.frame.legal.includes(card);
  node.setAttribute("role", "button");
  node.setAttribute("aria-disabled", !isLegal);
  node.classList.add(isLegal ? "playable" : "illegal");
  node.classList.toggle("hinted", card === shown.hint);
  if (isLegal) Object.assign(node, { tabIndex: 0 }).dataset.action = card;
  node.onclick = (tap) => play(card, tap);
}

function status() {
  if (fault) return [say(fault)];
  if (terms?.heldUp) {
    const retry = element("button", "", say("retry"));
    retry.onclick = () => Line.send("retry", { match: terms.match });
    return [say("heldUp"), retry];
  }
  if (!shown) return [say("dealing")];
  const { trump, toAct, tricks } = shown.guess ?? shown.frame.scene;
  if (isMyTurn())
    return (
      shown.remark?.() ?? [say(trump === null ? "yourBid" : tricks.at(-1)?.cards.length % 4 ? "yourCard" : "yourLead")]
    );
  if (isTrickOnTable()) return [say("trickTo", say("seats")[tricks.at(-1).winner], tricks.at(-1).winner === ME)];
  return toAct ? [say("thinking", say("seats")[toAct])] : [];
}

function sheet() {
  const linked = (number, index) => {
    const link = Object.assign(element("a", "", number), {
      href: reviewAddress(index + 1),
      target: "_blank",
      rel: "noopener",
    });
    link.title = link.ariaLabel = say("reviewDeal", index + 1);
    return link;
  };
  return Felt.scoreSheet(scores, who(), terms.reviews ? linked : undefined);
}

function notes() {
  const scene = shown.guess ?? shown.frame.scene;
  const section = (title, content) => content && element("section", "", element("h2", "", say(title)), content);
  const player = (seat) =>
    element("tr", "", element("th", "", say("seats")[seat]), element("td", "", terms.players[seat]));
  return [
    section("auction", Felt.auction(scene, who())),
    section("announced", Felt.declarations(scene, who())),
    section("scoreSheet", sheet()),
    section("players", terms.players && element("table", "felt-list players", [2, 1, 3].map(player))),
  ].filter(Boolean);
}

const isLastFrame = () => terms.over && !waiting.length;

function drawResult() {
  const { score, deal } = shown.frame;
  const ending = isLastFrame() && (terms.decks ? "finished" : score.winner === ME ? "youWin" : "youLose");
  const banner = ending && element(terms.decks ? "p" : "h2", ["ending", ending], say(ending));
  byId("explained").replaceChildren(
    ...[banner, ending === "finished" && sheet(), Felt.dealScore(score, who())].filter(Boolean),
  );
  Object.assign(byId("review"), { hidden: !terms.reviews, href: reviewAddress(deal) });
  Object.assign(byId("go-on"), { hidden: ending === "finished", textContent: say(ending ? "nextMatch" : "nextDeal") });
}

function drawStatus() {
  byId("status").replaceChildren(...status());
  byId("status").className = fault || terms?.heldUp ? "fault" : isMyTurn() ? "mine" : "";
}

function draw(animate = false) {
  drawStatus();
  if (!shown) return;
  const { frame, guess, gathered, hint } = shown;
  drawFelt(guess ?? frame.scene, { ...who(), gathered: gathered && !guess, decorate: makePlayable, animate });
  bidding.show(isMyTurn() && frame.scene.trump === null ? frame : null, hint);
  Object.assign(document.body.dataset, {
    auction: Felt.bidsOf(frame.scene.game).some((bid) => bid.hasValue) ? "values" : "takes",
    phase: frame.scene.trump === null ? "bidding" : "playing",
  });
  byId("progress").textContent = say("dealNumber", frame.deal, terms.decks);
  Object.assign(byId("hint"), { hidden: !terms.players, disabled: !isMyTurn() });
  byId("pacing").hidden = Boolean(terms.decks); // One pace for all guests, which also hides how quick each agent is.
  for (const place of ["notes", "sheet-notes"]) byId(place).replaceChildren(...notes());
  if (frame.score) drawResult();
  if (isMyTurn()) startClock();
}

// The person's moves

/** Thinking time runs from when the turn is shown, and goes on through a reload. */
function startClock() {
  const turn = `${location.pathname} ${terms.match} ${shown.frame.at}`;
  const [storedTurn, since] = JSON.parse(stored("sessionStorage", "turn")) ?? [];
  shown.askedAt ??= storedTurn === turn ? since : Date.now();
  stored("sessionStorage", "turn", JSON.stringify([turn, shown.askedAt]));
}

function whyNot(card) {
  const { legal, scene } = shown.frame;
  const led = scene.tricks.at(-1).cards[0] >> 3;
  if (legal.some((other) => other >> 3 === card >> 3)) return say("mustOvertrump");
  return legal[0] >> 3 === led ? say("mustFollow", say("strains")[led]) : say("mustTrump");
}

function sceneAfter(action) {
  const scene = { ...structuredClone(shown.frame.scene), toAct: null };
  if (action >= PASS) return { ...scene, bids: [...scene.bids, action] };
  if (!(scene.tricks.at(-1)?.cards.length % 4)) scene.tricks.push({ leader: ME, cards: [] });
  Object.assign(scene.tricks.at(-1), { winner: null }).cards.push(action);
  scene.hands[ME] = scene.hands[ME].filter((card) => card !== action);
  return scene;
}

async function play(action, tap) {
  if (!isMyTurn() || tap?.detail > 1) return;
  const turn = shown;
  if (!turn.frame.legal.includes(action)) {
    turn.remark = () => [whyNot(action)];
    return drawStatus();
  }
  const seconds = Math.max(0, Date.now() - turn.askedAt) / 1000;
  Object.assign(turn, { guess: sceneAfter(action), since: performance.now() });
  draw(true);
  const reply = await Line.send("move", { match: terms.match, at: turn.frame.at, action, seconds });
  if (!reply.ok && shown === turn) {
    turn.guess = null;
    draw(true);
    Line.startAfresh();
  }
}

async function askForHint() {
  if (!isMyTurn() || !terms.players) return;
  const turn = shown;
  turn.remark = () => [say("hinting")];
  drawStatus();
  const reply = await Line.send("hint", { match: terms.match, at: turn.frame.at });
  const { hint } = reply.ok ? await reply.json() : { hint: [] };
  const option = ({ action, chance }) =>
    element("span", "option", label(action, turn.frame.scene.game), hint.length > 1 && ` ${Math.round(100 * chance)}%`);
  turn.remark = () => (hint.length ? [say("hinted"), ...hint.map(option)] : [say("noHint")]);
  turn.hint = hint[0]?.action;
  if (shown === turn) draw();
}

// Showing the frames

const isBehind = () => waiting.length > MOST_BEHIND;

/** Until the frame has been on show for so long. */
function hold(ms) {
  const left = shown.since + ms * Number(byId("pace").value) - performance.now();
  return left > 0 && !isBehind() ? Line.pause(left) : null;
}

function show(frame) {
  const since = shown?.guess ? shown.since : performance.now();
  const animate = !isBehind() && byId("pace").value !== "0";
  shown = { frame, since, gathered: false };
  if (frame.score) scores[frame.deal - 1] = frame.score;
  else byId("result").close();
  draw(animate);
}

/** Takes the one step that is due, and says whether there may be another. A fresh start may come during any wait. */
async function presentStep() {
  const current = shown;
  if (current && isTrickOnTable()) {
    await hold(WAIT_MS.fullTrick);
    Object.assign(current, { gathered: true, since: performance.now() });
    draw(byId("pace").value !== "0");
    return true;
  }
  if (current?.frame.score && !current.isRead && !isBehind()) {
    await hold(current.gathered ? WAIT_MS.sweep : WAIT_MS.fullTrick);
    if (shown === current && !byId("result").open) byId("result").showModal();
    return shown !== current;
  }
  if (!waiting.length) return false;
  if (current && !current.frame.legal.length && !current.frame.score) {
    const isFirstLead = current.frame.scene.trump !== null && !current.frame.scene.tricks.length;
    await hold(WAIT_MS.move + (isFirstLead ? WAIT_MS.contract : 0));
  }
  if (shown === current && waiting.length) show(waiting.shift());
  return true;
}

async function present() {
  if (isPresenting) return;
  isPresenting = true;
  try {
    while (await presentStep());
  } finally {
    isPresenting = false;
  }
}

function onNews(news) {
  const before = JSON.stringify([fault, terms?.heldUp, terms?.over, terms?.reviews]);
  const isSameTurn = news.match === terms?.match && news.frames.at(-1)?.at === shown?.frame.at && !terms.heldUp;
  [terms, fault] = [news, null];
  if (news.bids) Felt.addBids(news.bids);
  if (!news.earlierScores) waiting.push(...news.frames);
  else if (!isSameTurn) [waiting, scores, shown] = [news.frames, news.earlierScores, null];
  if (before !== JSON.stringify([fault, news.heldUp, news.over, news.reviews])) draw();
  present();
}

function onFault(kind) {
  fault = kind;
  drawStatus();
}

function goOn() {
  if (isLastFrame()) return terms.decks || Line.send("next-match", { match: terms.match });
  shown.isRead = true;
  byId("result").close();
  present();
}

// Keys and buttons

function moveFocus(change) {
  const choices = [...document.querySelectorAll(".playable, #bidding button:enabled:not([data-name^=level])")];
  const place = choices.indexOf(document.activeElement);
  choices.at(place < 0 ? Math.min(change, 0) : (place + change) % choices.length)?.focus();
}

function pressNumber(number) {
  if (!isMyTurn()) return;
  const { trump, hands } = shown.frame.scene;
  if (trump === null) bidding.nameStrain(number - 1);
  else if (number <= hands[ME].length) play(hands[ME][number - 1]);
}

function openReview() {
  if (terms?.reviews && scores.length) open(reviewAddress(scores.length), "_blank", "noopener");
}

const KEYS = {
  arrowleft: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  arrowup: () => bidding.raise(1),
  arrowdown: () => bidding.raise(-1),
  p: bidding.pass,
  c: bidding.double,
  h: askForHint,
  s: () => byId("sheet").showModal(),
  r: openReview,
  "?": () => byId("help").showModal(),
};

function commandFor({ key, code, target }) {
  if (document.querySelector("dialog[open]")) return key.toLowerCase() === "r" && byId("result").open && openReview;
  if ((key === "Enter" || key === " ") && target.matches(".playable")) return () => play(Number(target.dataset.card));
  // On a French keyboard, the row of digits types other signs.
  const number = /^[1-8]$/.exec(key) ?? /(?<=^Digit)[1-8]$/.exec(code);
  return number ? () => pressNumber(Number(number[0])) : KEYS[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) command();
});

byId("hint").onclick = askForHint;
byId("go-on").onclick = goOn;
byId("review").onclick = () => byId("go-on").focus(); // So that Enter goes on, after the review.
byId("open-sheet").onclick = KEYS.s;
byId("open-help").onclick = KEYS["?"];
byId("language").onclick = () => {
  const language = say("otherLanguage").toLowerCase();
  stored("localStorage", "language", language);
  setLanguage(language);
};
// Escape closes the score too. Between deals that means going on; after the last, the table offers the score again.
byId("result").onclose = () => shown?.frame.score && !isLastFrame() && !byId("result").open && goOn();
byId("stage").onclick = ({ target }) =>
  shown?.frame.score ? present() : target.closest(".contract, .tally") && KEYS.s();
for (const button of document.querySelectorAll("[data-closes]"))
  button.onclick = () => button.closest("dialog").close();
byId("pace").value = stored("localStorage", "pace");
byId("pace").value ||= "1";
byId("pace").onchange = () => stored("localStorage", "pace", byId("pace").value);

setLanguage(stored("localStorage", "language") ?? navigator.language.slice(0, 2));
Line.listen(onNews, onFault);
