"use strict";

const byId = (id) => document.getElementById(id);
// `tableDeal` is the number of the one deal, if the page reviews it for the person who played it at the table.
const { agent, deals, sheets, bids, tableDeal } = JSON.parse(byId("data").textContent);
const { element, say } = Felt;
const { points, isFaulted } = Reasons;
Felt.setLanguage(tableDeal && new URLSearchParams(location.search).get("language"));
Felt.addBids(bids);
const drawFelt = Felt.table(byId("felt"));
const SEATS = [0, 1, 2, 3];
const MOST_LISTED = 100;

// The position shown is the one just before action `step` of deal `deal`.
const at = { deal: 0, step: 0 };

// What the reader may know. Unless all hands are shown, that is one seat's view of the past.

const isOpenBook = () => byId("hands").value === "all";

function isShown(seat, step = at.step) {
  const mode = byId("hands").value;
  return mode === "all" || mode === String(seat) || (mode === "mover" && seat === deals[at.deal].scenes[step].toAct);
}

/** A decision's verdict, or null if it is hidden. Bad luck is known only to someone who sees the other hands. */
function verdictOn(deal, step) {
  const { seat, verdict } = deals[deal].decisions[step];
  if (isOpenBook()) return verdict;
  if (deal !== at.deal || step >= at.step || !isShown(seat)) return null;
  return verdict === "unlucky" ? "sound" : verdict;
}

/** The step that is being judged: the one to come, or with hands hidden the shown seat's latest. It may be none. */
function judgedStep() {
  return isOpenBook() ? at.step : deals[at.deal].decisions.findLastIndex((_, step) => verdictOn(at.deal, step));
}

/** The first position at which a step is judged. */
function placeOfVerdict({ deal, step, seat }) {
  return isOpenBook() ? step : deals[deal].scenes.findIndex((_, later) => later > step && isShown(seat, later));
}

/** How many deals a match has would tell when it ends. */
function isInMenu({ match }, number) {
  const isPast = match?.sheet === deals[at.deal].match?.sheet && number <= at.deal;
  return isOpenBook() || !match || isPast || match.sheet !== deals[number - 1]?.match?.sheet;
}

// Small parts

const label = (deal, action) => Felt.label(action, deal.scenes[0].game);
const bidsIn = (deal) => deal.scenes.at(-1).bids.length;
const isInMatch = (deal) => deal.inMatch ?? (Boolean(deal.match) || deal.scenes[0].totals.some(Boolean));
const seatName = (seat) => (tableDeal ? say("seats")[seat] : say("seat", seat));
const sideName = (side) => (tableDeal ? say("sides")[side] : `${side}\u00a0and\u00a0${side + 2}`);
const isYou = (seat) => Boolean(tableDeal) && seat === 0;
const playerAt = (deal, seat) => deal.players[seat] || seatName(seat);
const paragraph = (...words) => element("p", "", ...words);
const fill = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));

function whoPlays(deal) {
  const sideOf = (side) => {
    const players = [...new Set([deal.players[side], deal.players[side + 2]])].filter(Boolean).join(" and ");
    return players ? `${players} (${sideName(side)})` : tableDeal ? sideName(side) : say("side", side);
  };
  return {
    names: deal.players.map((name, seat) => (name ? `${name} (seat\u00a0${seat})` : seatName(seat))),
    sides: [0, 1].map(sideOf),
    match: isInMatch(deal),
  };
}

function endingOf({ forfeit, players, score }) {
  if (forfeit) return `Forfeited by ${players[forfeit.seat] || "the player"}, at seat ${forfeit.seat}`;
  // With any points that a litige held, so that the totals add up.
  return score ? say("ending", say("results")[score.result], ...score.gains) : "Unfinished";
}

/** `key` names the button across redrawings, so that it keeps the focus. */
function jumpButton(key, deal, step, ...children) {
  const button = element("button", ["jump", deal === at.deal && step === at.step && "current"], ...children);
  button.dataset.key = `${key}-${deal}-${step}`;
  button.onclick = (event) => {
    go(deal, step);
    if (event.detail) byId("felt").scrollIntoView({ block: "nearest" }); // On a phone, the table is far above.
  };
  return button;
}

function costBadge(deal, step) {
  const [verdict, { cost, openCost }] = [verdictOn(deal, step), deals[deal].decisions[step]];
  if (!["mistake", "doubtful", "unlucky"].includes(verdict)) return "";
  const badge = element("span", ["cost", verdict], points(verdict === "unlucky" ? openCost : cost), verdict === "doubtful" && "?");
  return Object.assign(badge, { title: say("verdicts")[verdict] });
}

// The table, and the decision at hand

function drawTable(deal, scene) {
  const decision = deal.decisions[at.step];
  const decorate = (node, id, seat, place) => {
    if (place === "trick") return node.append(costBadge(at.deal, deal.decisions.findIndex(({ action }) => action === id)));
    if (seat !== decision?.seat || scene.trump === null) return;
    node.classList.toggle("illegal", !decision.choices.some(({ action }) => action === id));
    if (!isOpenBook()) return;
    node.classList.toggle("chosen", id === decision.action);
    node.classList.toggle("rival", id === betterThan(decision));
  };
  const bottom = Number(byId("hands").value) || 0;
  const names = deal.players.map((name, seat) => (name ? `${seat}\u00a0·\u00a0${name}` : seatName(seat)));
  const settled = !decision && deal.score && isInMatch(deal) && { totals: deal.score.after, carried: deal.score.held };
  const sides = [0, 1].map(sideName);
  drawFelt({ ...scene, ...settled }, { names, sides, match: isInMatch(deal), bottom, isOpen: isShown, decorate });
}

const betterThan = (decision) => (isFaulted(decision) ? decision.compared : null);

function preferenceBar({ preference }) {
  const bar = element("span", "preference", element("i", ""), `${Math.round(100 * preference)}%`);
  bar.style.setProperty("--share", preference);
  return bar;
}

function choicesTable(deal, decision) {
  const columns = [
    [say("choice"), ({ action }) => label(deal, action)],
    isOpenBook() && [say("openCost"), ({ openCost }) => openCost],
    isOpenBook() && decision.choices[0].cardPoints !== null && [say("inCardPoints"), ({ cardPoints }) => cardPoints],
    agent !== null && [`${agent} prefers`, preferenceBar, "wish"],
  ].filter(Boolean);
  if (columns.length === 1) return null;
  const byOpenCost = (a, b) => (a.openCost ?? 1e9) - (b.openCost ?? 1e9) || a.cardPoints - b.cardPoints;
  const ranked = [...decision.choices].sort((a, b) => (isOpenBook() && byOpenCost(a, b)) || b.preference - a.preference);
  const rows = ranked.map((choice) => {
    const marks = [choice.action === decision.action && "chosen", choice.action === betterThan(decision) && "rival"];
    return element("tr", marks, columns.map(([, cell, kind]) => element("td", kind, cell(choice))));
  });
  const titles = element("tr", "", columns.map(([title, , kind]) => element("th", kind, title)));
  return Object.assign(element("table", "", titles, rows), { id: "choices" });
}

/** What the seat chose, with its verdict, and then the grounds for that. */
function judgementParts(deal, step) {
  const [decision, verdict, isBid] = [deal.decisions[step], verdictOn(at.deal, step), step < bidsIn(deal)];
  const { seat, action } = decision;
  const heading = [say(step < at.step ? "chose" : "chooses", seatName(seat), isYou(seat), isBid), label(deal, action)];
  if (verdict === "forced") return [heading, [paragraph(say("forced"))]];
  const sides = [seat % 2, 1 - (seat % 2)];
  const camps = tableDeal ? sides.map((side) => say("camps")[side]) : [`seat\u00a0${seat}'s side`, say("camps")[1]];
  const about = { game: deal.scenes[0].game, isBid, isYou: isYou(seat), camps, sides: sides.map(sideName) };
  const grounds = [
    paragraph(Reasons.verdict(decision, about)),
    isOpenBook() && element("p", "hindsight", Reasons.hindsight(decision, about)),
    Reasons.averagesTable(decision, about),
    choicesTable(deal, decision),
  ];
  return [[...heading, " ", element("span", ["verdict", verdict], say("verdicts")[verdict])], grounds];
}

/** The caption, then the details. */
function decisionParts(deal, { toAct }) {
  const step = judgedStep();
  if (step === at.step) return judgementParts(deal, step);
  const [heading, grounds] = step < 0 ? [null, []] : judgementParts(deal, step);
  return [[say("toAct", seatName(toAct), isYou(toAct))], [heading && element("h3", "", heading), ...grounds]];
}

function endingParts(deal) {
  const { score, forfeit, match } = deal;
  const isCutOff = match?.toCome > 0 && at.deal === deals.length - 1;
  const details = [
    score && Felt.dealScore(score, whoPlays(deal)),
    // What a bot says of its fault may name its cards.
    forfeit && paragraph(forfeit.reason, match && " Its side loses the match."),
    forfeit?.detail && isShown(forfeit.seat) && element("p", "note", forfeit.detail),
    isCutOff && paragraph(element("b", "", "The match goes on, but this page ends here.")),
  ];
  return [[endingOf(deal)], details];
}

function drawDecision(deal, scene) {
  const [caption, details] = at.step < deal.decisions.length ? decisionParts(deal, scene) : endingParts(deal);
  fill("caption", ...caption);
  fill("details", ...details);
}

/** Which cards are unseen gives a hand away, so they are listed only while that hand is shown. */
function drawHolders(deal, scene) {
  if (!byId("holders")) return;
  const holders = (isShown(scene.toAct) && deal.holders[at.step]) || [];
  const others = SEATS.filter((seat) => seat !== scene.toAct);
  const rows = holders.map(([id, ...chances]) => {
    const cells = others.map((seat) => {
      const cell = element("td", isShown(seat) && scene.hands[seat].includes(id) && "held", `${chances[seat]}%`);
      cell.style.setProperty("--share", chances[seat] / 100);
      return cell;
    });
    return element("tr", "", element("th", "", label(deal, id)), cells);
  });
  const titles = element("tr", "", ["", ...others.map((seat) => `Seat ${seat}`)].map((title) => element("th", "", title)));
  byId("guesser").replaceChildren(rows.length ? `Seat ${scene.toAct}'s odds on each card` : "Who holds what");
  byId("holders").replaceChildren(...(rows.length ? [titles, ...rows] : []));
}

// The record of the deal and of the match

function drawHistory(deal, scene) {
  const known = isOpenBook() ? deal.scenes.at(-1) : scene;
  const cell = (words, step) => {
    const button = jumpButton("history", at.deal, step, words, costBadge(at.deal, step));
    button.classList.toggle("later", step > at.step);
    return button;
  };
  const who = { names: SEATS.map(seatName) };
  const rules = element("span", "note", say("rules", deal.rules));
  fill("auction", element("div", "heading", element("h2", "", say("auction")), rules), Felt.auction(known, who, cell));
  byId("auction").classList.toggle("settled", scene.trump !== null);
  const hasTricks = known.tricks.length > 0;
  fill("tricks", ...(hasTricks ? [element("h2", "", say("tricks")), Felt.declarations(scene, who), Felt.tricks(known, who, cell)] : []));
}

/** The sheet stands as it did at this position. */
function drawSheet(deal) {
  if (!deal.match) return fill("sheet");
  const { sheet, number } = deal.match;
  const scores = sheets[sheet].slice(0, number + (at.step === deal.decisions.length));
  const cell = (words, index) => {
    const other = at.deal - number + index;
    return deals[other]?.match?.sheet === sheet ? jumpButton("sheet", other, deals[other].decisions.length, words) : words;
  };
  fill("sheet", element("h2", "", say("scoreSheet")), Felt.scoreSheet(scores, { ...whoPlays(deal), names: null }, cell));
}

// The lists of mistakes and of bad luck

const entries = deals.flatMap(({ decisions }, deal) => decisions.map((decision, step) => ({ deal, step, ...decision })));
const having = (verdict, size) => entries.filter((entry) => entry.verdict === verdict).sort((a, b) => b[size] - a[size]);
// `visited` is the entry that the reader last went to, from which the list's key goes on.
const LISTS = {
  mistakes: { ranked: [...having("mistake", "cost"), ...having("doubtful", "cost")], visited: null },
  unlucky: { ranked: having("unlucky", "openCost"), visited: null },
};

function listed(name) {
  const player = byId("player").selectedIndex ? byId("player").value : null;
  return LISTS[name].ranked.filter(
    ({ deal, step, seat, verdict }) => verdictOn(deal, step) === verdict && (player === null || playerAt(deals[deal], seat) === player),
  );
}

function entryButton(name, entry) {
  const { deal, step, seat, action, verdict, cost, openCost } = entry;
  const cardsBefore = step - bidsIn(deals[deal]);
  const place = [playerAt(deals[deal], seat), deals[deal].title.toLowerCase(), cardsBefore >= 0 && say("trick", (cardsBefore >> 2) + 1)];
  const button = jumpButton(
    name,
    deal,
    placeOfVerdict(entry),
    verdict === "unlucky" ? element("span", "muted", points(Math.max(cost, 0))) : costBadge(deal, step),
    element("span", ["open", verdict === "unlucky" && "cost unlucky"], isOpenBook() && String(openCost)),
    label(deals[deal], action),
    element("span", "place", place.filter(Boolean).join(", ")),
  );
  button.classList.toggle("current", deal === at.deal && step === judgedStep());
  button.classList.toggle("visited", entry === LISTS[name].visited);
  button.addEventListener("click", () => (LISTS[name].visited = entry), { capture: true });
  return button;
}

function drawList(name, whenEmpty) {
  const [box, found] = [byId(name), listed(name)];
  const [scrolled, titles] = [box.scrollTop, [say("cost"), isOpenBook() ? say("open") : "", say("choice"), ""]];
  fill(
    name,
    found.length ? element("div", "titles", titles.map((title) => element("span", "", title))) : element("p", "note", whenEmpty),
    ...found.slice(0, MOST_LISTED).map((entry) => entryButton(name, entry)),
    found.length > MOST_LISTED && element("p", "note", `And ${found.length - MOST_LISTED} more.`),
  );
  // Not `scrollIntoView`, which would move the whole page.
  const current = box.querySelector(".current.visited");
  const latest = current ? current.offsetTop - box.firstChild.offsetHeight : Infinity;
  const earliest = current ? current.offsetTop + current.offsetHeight - box.clientHeight : 0;
  box.scrollTop = Math.min(Math.max(scrolled, earliest), latest);
}

function drawLists() {
  drawList("mistakes", say(isOpenBook() ? "noMistake" : "onlySoFar"));
  drawList("unlucky", say("noBadLuck"));
  byId("luck").hidden = !isOpenBook();
}

function visitNext(name, change) {
  const found = listed(name);
  const place = found.indexOf(LISTS[name].visited);
  const next = found.at(place < 0 ? Math.min(change, 0) : (place + change) % found.length);
  if (!next) return;
  LISTS[name].visited = next;
  go(next.deal, placeOfVerdict(next));
}

// Moving about

function drawDealMenu() {
  const text = (deal) => (isOpenBook() ? `${deal.title} · ${endingOf(deal)}` : deal.title);
  byId("deal").replaceChildren(...deals.flatMap((deal, number) => (isInMenu(deal, number) ? [new Option(text(deal), number)] : [])));
  byId("deal").value = at.deal;
  document.querySelector("header p").hidden = !isOpenBook(); // It says how many deals there are.
}

function drawControls(deal) {
  // The slider's length would tell how long the deal lasts.
  Object.assign(byId("step"), { max: isOpenBook() ? deal.decisions.length : at.step, value: at.step, disabled: !isOpenBook() });
  byId("back").disabled = at.step === 0 && at.deal === 0;
  byId("forward").disabled = at.step === deal.decisions.length && at.deal === deals.length - 1;
  try {
    history.replaceState(null, "", `#${at.deal + 1}-${at.step}${isOpenBook() ? "" : `&hands=${byId("hands").value}`}`);
  } catch {
    // A sandboxed frame, such as a notebook's, has no address to update.
  }
}

function keepingFocus(redraw) {
  const [key, panel] = [document.activeElement?.dataset.key, document.activeElement?.closest(".panel")];
  redraw();
  if (key) (document.querySelector(`[data-key="${key}"]`) ?? panel).focus({ preventScroll: true });
}

function go(dealNumber, step) {
  const clamp = (number, items) => Math.max(0, Math.min(items.length - 1, number || 0));
  const before = at.deal;
  at.deal = clamp(dealNumber, deals);
  if (at.deal !== before) drawDealMenu();
  const deal = deals[at.deal];
  at.step = clamp(step, deal.scenes);
  const parts = [drawTable, drawDecision, drawHolders, drawHistory, drawSheet, drawLists, drawControls];
  keepingFocus(() => parts.forEach((draw) => draw(deal, deal.scenes[at.step])));
}

function showHands(mode, deal = at.deal, step = at.step) {
  byId("hands").value = mode;
  if (byId("hands").selectedIndex < 0) byId("hands").value = "none";
  go(deal, step);
  drawDealMenu();
}

function stepBy(change) {
  const step = at.step + change;
  if (step < 0 && at.deal > 0) go(at.deal - 1, Infinity);
  else if (step >= deals[at.deal].scenes.length && at.deal < deals.length - 1) go(at.deal + 1, 0);
  else go(at.deal, step);
}

/** The first step of each bidding round and of each trick. */
function roundStarts(deal) {
  return [...deal.decisions.keys()].filter((step) => (step < bidsIn(deal) ? step : step - bidsIn(deal)) % 4 === 0);
}

/** An address without `hands` leaves them as they are, so that following a link never uncovers them. */
function goToAddress() {
  const [place, mode] = location.hash.slice(1).split("&hands=");
  const [deal, step] = place.split("-").map((text) => parseInt(text, 10));
  showHands(mode ?? byId("hands").value, deal - 1, step || 0);
  if (at.deal === 0 && at.step === 0) return; // Every page opens here, so it is no entry that the reader chose.
  for (const list of Object.values(LISTS)) {
    list.visited = list.ranked.find((entry) => entry.deal === at.deal && entry.step === judgedStep()) ?? list.visited;
  }
  drawLists();
}

const KEYS = {
  arrowright: () => stepBy(1),
  arrowleft: () => stepBy(-1),
  ".": () => go(at.deal, roundStarts(deals[at.deal]).find((step) => step > at.step) ?? Infinity),
  ",": () => go(at.deal, roundStarts(deals[at.deal]).findLast((step) => step < at.step)),
  n: () => at.deal < deals.length - 1 && go(at.deal + 1, 0),
  p: () => go(at.deal - 1, 0),
  home: () => go(at.deal, 0),
  end: () => go(at.deal, Infinity),
  h: () => showHands({ all: "mover", mover: "none" }[byId("hands").value] ?? "all"),
  m: (event) => visitNext("mistakes", event.shiftKey ? -1 : 1),
  u: (event) => visitNext("unlucky", event.shiftKey ? -1 : 1),
};

/** A menu keeps the keys only for a reader who came to it by keyboard, and never those that step. */
function isForMenu({ target, key }) {
  return target.matches("select:not(.clicked)") && key !== "ArrowLeft" && key !== "ArrowRight";
}

function writeWords() {
  for (const node of document.querySelectorAll("[data-says]")) node.textContent = say(node.dataset.says);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  const modes = [...Object.entries(say("handModes")), ...SEATS.map((seat) => [seat, say("only", seatName(seat))])];
  fill("hands", ...modes.map(([mode, words]) => new Option(words, mode)));
  const players = new Set(deals.flatMap((deal) => SEATS.map((seat) => playerAt(deal, seat))));
  byId("player").append(...[...players].map((name) => new Option(name, name)));
  const keyed = ([keys, job]) => element("span", "", keys.split(" ").map((key) => [element("kbd", "", key), " "]), job);
  fill("keys", ...say("replayKeys").map(keyed));
}

/** A person wants to know their own worst mistake first. */
function openForPlayer() {
  document.title = document.querySelector("h1").textContent = say("reviewOf", tableDeal);
  document.body.classList.add("from-table");
  byId("player").value = seatName(0);
  if (!location.hash) visitNext("mistakes", 1);
}

document.addEventListener("keydown", (event) => {
  const command = KEYS[event.key.toLowerCase()];
  if (!command || event.ctrlKey || event.metaKey || event.altKey || isForMenu(event)) return;
  event.preventDefault();
  command(event);
});
for (const menu of document.querySelectorAll("select")) {
  menu.onpointerdown = () => menu.classList.add("clicked");
  menu.onblur = () => menu.classList.remove("clicked");
}
byId("player").onchange = drawLists;
byId("back").onclick = () => stepBy(-1);
byId("forward").onclick = () => stepBy(1);
byId("step").oninput = (event) => go(at.deal, Number(event.target.value));
byId("deal").onchange = (event) => go(Number(event.target.value), 0);
byId("hands").onchange = (event) => showHands(event.target.value);
window.onhashchange = goToAddress;
writeWords();
if (tableDeal) openForPlayer();
goToAddress();
