"use strict";
/* The game. The server sends a frame for every position, and this page shows them one by one, at a human pace. */
const { element, say, label } = Felt;
const byId = (id) => document.getElementById(id);
const [PASS, ME] = [32, 0];
const WAIT_MS = { move: 650, fullTrick: 1100, sweep: 330, contract: 500 };
const SELECTABLE = ".playable, #bidding button:enabled:not([data-name^=level])";

const drawFelt = Felt.table(byId("stage"));
const bidding = biddingBox(byId("bidding"), play);
const chooseNewMatch = newMatchBox(byId("new-match"), () => fault ?? waitingFor("dealing"));

let terms = null; // The server's last reply.
let waiting = []; // Frames that have come, and have not been shown.
let scores = []; // Of the deals whose end has been shown.
let fault = null;
// { frame, since, gathered, hint, remark, guess, isLate }. `guess` is the scene after a move that is on its way.
let shown = null;
let isPresenting = false;

// The guests of a study all play alike, whatever their browsers have saved.
const pace = () => (terms.decks ? 1 : Number(byId("pace").value));
const waitingFor = (words) => (terms?.compiling ? "compiling" : words);
const playsForcedMoves = () => !terms.decks && byId("forced").checked;

// Drawing

const who = () => ({ names: say("seats"), sides: say("sides"), match: !terms.decks });
const isMyTurn = () =>
  shown?.frame.legal.length > 0 && !shown.guess && !waiting.length && !terms.heldUp && !isTrickOnTable();
const isTrickOnTable = () => shown.frame.scene.tricks.at(-1)?.cards.length === 4 && !shown.gathered;
const isLastFrame = () => terms.over && !waiting.length;
const reviewAddress = (deal) => `review/${terms.match}/${deal}?language=${document.documentElement.lang}`;
const button = (words, onclick, classes) => Object.assign(element("button", classes, say(words)), { onclick });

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

function turnWords({ trump, turned, bids, tricks }) {
  if (trump === null) return turned !== null && bids.length >= 4 ? "yourSecondBid" : "yourBid";
  return tricks.at(-1)?.cards.length % 4 ? "yourCard" : "yourLead";
}

function trouble() {
  if (fault === "refused") return [say(fault)];
  if (terms?.heldUp && !fault) return [say("heldUp"), button("retry", () => Line.send("retry", { match: terms.match }))];
  if (shown?.guess && (fault || (shown.isLate && !terms.compiling))) return [say("unsent")];
  return fault && [say(fault)];
}

function status() {
  if (!shown) return [say(waitingFor("dealing"))];
  const { toAct, tricks } = shown.guess ?? shown.frame.scene;
  if (isMyTurn()) return shown.remark?.() ?? [say(turnWords(shown.frame.scene))];
  if (isTrickOnTable()) return [say("trickTo", say("seats")[tricks.at(-1).winner], tricks.at(-1).winner === ME)];
  if (shown.frame.score && isLastFrame())
    return [button("result", () => openDialog("result")), button(wayOn(), goOn, "main")];
  if (terms.compiling && !waiting.length && !shown.frame.score) return [say("compiling")];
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
  const hasLinks = terms.reviews && scores.length > 0;
  const table = Felt.scoreSheet(scores, who(), hasLinks ? linked : undefined);
  return element("div", "", hasLinks && element("p", "note", say("howToReview")), table);
}

function notes() {
  const { frame, guess } = shown;
  const section = (title, content) => content && element("section", "", element("h2", "", say(title)), content);
  const player = (seat) =>
    element("tr", "", element("th", "", say("seats")[seat]), element("td", "", say("bot", terms.players[seat])));
  return [
    section("auction", Felt.auction(guess ?? frame.scene, who())),
    section("announced", Felt.declarations(frame.scene, who())), // Only the server knows which count.
    section("scoreSheet", sheet()),
    section("players", terms.players && element("table", "felt-list players", [2, 1, 3].map(player))),
  ].filter(Boolean);
}

const wayOn = () => (!isLastFrame() ? "nextDeal" : terms.decks ? "finish" : "newMatch");

function drawResult() {
  const { score, deal } = shown.frame;
  const ending = isLastFrame() && (terms.decks ? "finished" : score.winner === ME ? "youWin" : "youLose");
  const totals = !terms.decks && element("small", "", score.after.join(" – "));
  const banner = ending && element(terms.decks ? "p" : "h2", ["ending", ending], say(ending), totals);
  const parts = [banner, ending && sheet(), ending && element("h2", "last-deal", say("lastDeal"))];
  byId("explained").replaceChildren(...parts.filter(Boolean), Felt.dealScore(score, who()));
  Object.assign(byId("review"), { hidden: !terms.reviews || ending, href: reviewAddress(deal) });
  byId("close-result").hidden = !ending;
  byId("go-on").textContent = say(wayOn());
}

function drawStatus() {
  const notice = trouble();
  byId("status").replaceChildren(...(notice ?? status()));
  byId("status").className = notice ? "fault" : isMyTurn() ? "mine" : "";
}

function draw(animate = false) {
  drawStatus();
  if (!shown) return;
  const { frame, guess, gathered, hint } = shown;
  Object.assign(document.body.dataset, {
    auction: Felt.bidsOf(frame.scene.game).some((bid) => bid.hasValue) ? "values" : "takes",
    phase: frame.scene.trump === null ? "bidding" : "playing",
  });
  const settled = frame.score && !terms.decks && { totals: frame.score.after, carried: frame.score.held };
  const options = { ...who(), gathered: gathered && !guess, decorate: makePlayable, animate: animate && pace() > 0 };
  drawFelt(guess ?? { ...frame.scene, ...settled }, options);
  bidding.show(isMyTurn() && frame.scene.trump === null ? frame : null, hint);
  byId("progress").textContent = say("dealNumber", frame.deal, terms.decks);
  byId("hint").disabled = !isMyTurn();
  for (const node of document.querySelectorAll("[data-only]"))
    node.hidden = node.dataset.only !== (terms.decks ? "study" : "match");
  for (const place of ["notes", "sheet-notes"]) byId(place).replaceChildren(...notes());
  if (frame.score) drawResult();
  timeTurn();
}

function openDialog(id) {
  byId(id).showModal();
  byId(id).querySelector(".scrolling").scrollTop = 0;
  timeTurn();
}

// The person's moves

const turnName = () => `${terms.match} ${shown.frame.at}`;

/** Thinking time runs while the person can see that it is their turn. A look at the auction is part of it. */
function timeTurn() {
  const isThinking = isMyTurn() && !document.hidden && !document.querySelector("dialog[open]:not(#sheet)");
  Clock.countFor(isThinking ? turnName() : null);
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

function play(action, tap) {
  if (!isMyTurn() || tap?.detail > 1) return;
  if (shown.frame.legal.includes(action)) return sendMove(action, Clock.stop(turnName()));
  shown.remark = () => [whyNot(action)];
  drawStatus();
}

/** The move is shown at once. It is taken back if the server refuses it, and the game does not go on some other way. */
async function sendMove(action, seconds) {
  const turn = shown;
  Object.assign(turn, { guess: sceneAfter(action), since: performance.now(), isLate: false });
  terms.compiling = false; // It may be compiling ahead, which need not hold this move up.
  draw(true);
  const alarm = setTimeout(() => ((turn.isLate = true), drawStatus()), Line.NEWS_MS);
  const reply = await Line.send("move", { match: terms.match, at: turn.frame.at, action, seconds });
  clearTimeout(alarm);
  if (reply.status === 409) {
    // An earlier try was played, and its news is on the way.
    do await Line.pause(Line.NEWS_MS);
    while (terms.compiling && shown === turn);
  }
  if (reply.ok || shown !== turn) return;
  turn.guess = null;
  draw(true);
  Line.startAfresh();
}

/** The hint becomes the selection, so Enter plays it, unless the person has selected something while waiting. */
async function askForHint() {
  if (!isMyTurn() || terms.decks) return;
  const turn = Object.assign(shown, { hint: undefined, remark: () => [say(waitingFor("hinting"))] });
  terms.compiling = false;
  document.activeElement?.blur();
  draw();
  const reply = await Line.send("hint", { match: terms.match, at: turn.frame.at });
  const hint = reply.content?.hint ?? [];
  const option = ({ action, chance }) =>
    element("span", "option", label(action, turn.frame.scene.game), hint.length > 1 && ` ${Math.round(100 * chance)}%`);
  turn.remark = () => (hint.length ? [say("hinted"), ...hint.map(option)] : [say("noHint")]);
  turn.hint = hint[0]?.action;
  if (shown !== turn) return;
  draw();
  if (!document.activeElement?.matches(SELECTABLE)) document.querySelector(".hinted")?.focus();
}

function offerNewMatch() {
  if (!terms?.offer) return;
  chooseNewMatch(terms);
  timeTurn();
}

function goOn() {
  byId("result").close();
  if (!isLastFrame()) present();
  else if (terms.decks) location.assign("end");
  else offerNewMatch();
}

// Showing the frames

/** A turn that has already been answered was played in another tab, so this one catches up. */
const isBehind = () => waiting.slice(0, -1).some((frame) => frame.legal.length);

/** Until the frame has been on show for so long. */
function hold(ms) {
  const left = shown.since + ms * pace() - performance.now();
  return left > 0 && !isBehind() ? Line.pause(left) : null;
}

function show(frame) {
  const since = shown?.guess ? shown.since : performance.now();
  shown = { frame, since, gathered: false, isScoreDue: Boolean(frame.score), isForced: frame.legal.length === 1 };
  if (frame.score) scores[frame.deal - 1] = frame.score;
  else byId("result").close();
  draw(!isBehind());
}

/** Takes the one step that is due, and says whether there may be another. A fresh start may come during any wait. */
async function presentStep() {
  const current = shown;
  if (current && isTrickOnTable()) {
    await hold(WAIT_MS.fullTrick);
    Object.assign(current, { gathered: true, since: performance.now() });
    draw(true);
  } else if (current?.isScoreDue && !isBehind()) {
    await hold(current.gathered ? WAIT_MS.sweep : WAIT_MS.fullTrick);
    current.isScoreDue = false;
    if (shown === current && !byId("result").open) openDialog("result");
  } else if (current?.isForced && isMyTurn() && playsForcedMoves()) {
    await hold(WAIT_MS.move);
    current.isForced = false;
    if (shown === current && isMyTurn()) sendMove(current.frame.legal[0], null);
  } else if (waiting.length && !(current && byId("result").open && !isBehind())) {
    if (current && !current.frame.legal.length && !current.frame.score) {
      const isFirstLead = current.frame.scene.trump !== null && !current.frame.scene.tricks.length;
      await hold(WAIT_MS.move + (isFirstLead ? WAIT_MS.contract : 0));
    }
    if (shown === current && waiting.length) show(waiting.shift());
  } else return false;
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
  const outline = () => JSON.stringify([fault, terms?.heldUp, terms?.over, terms?.reviews, terms?.players]);
  const before = outline();
  const isSameTurn = news.match === terms?.match && news.frames.at(-1)?.at === shown?.frame.at && !terms.heldUp;
  const wasCompiling = terms?.compiling;
  [terms, fault] = [news, null];
  if (news.bids) Felt.addBids(news.bids);
  if (!news.earlierScores) waiting.push(...news.frames);
  else if (!isSameTurn) [waiting, scores, shown] = [news.frames, news.earlierScores, null];
  if (before !== outline()) draw();
  else if (wasCompiling !== news.compiling) drawStatus();
  present();
}

function onFault(kind) {
  if (kind === fault) return;
  fault = kind;
  drawStatus();
}
