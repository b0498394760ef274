"use strict";

const byId = (id) => document.getElementById(id);
const { agent, deals, sheets, bids } = JSON.parse(byId("data").textContent);
const { element } = Felt;
Felt.addBids(bids);
const drawFelt = Felt.table(byId("felt"));
const SEATS = [0, 1, 2, 3];
const MOST_LISTED = 100;

// The position shown is the one just before action `step` of deal `deal`.
const at = { deal: 0, step: 0 };

// What the reader may know. Unless all hands are shown, that is one seat's view of the past.

const isOpenBook = () => byId("hands").value === "all";

function isShown(seat) {
  const mode = byId("hands").value;
  return mode === "all" || mode === String(seat) || (mode === "mover" && seat === deals[at.deal].scenes[at.step].toAct);
}

/** A decision's verdict, or null if it is hidden. Bad luck is known only to someone who sees the other hands. */
function verdictOn(deal, step) {
  const { seat, verdict } = deals[deal].decisions[step];
  if (isOpenBook()) return verdict;
  if (deal !== at.deal || step > at.step || !isShown(seat)) return null;
  return verdict === "unlucky" ? "sound" : verdict;
}

// Small parts

const label = (deal, action) => Felt.label(action, deal.scenes[0].game);
const points = (number) => String(Math.round(number) || 0).replace("-", "−");
const bidsIn = (deal) => deal.scenes.at(-1).bids.length;
const isInMatch = (deal) => Boolean(deal.match) || deal.scenes[0].totals.some(Boolean);
const playerAt = (deal, seat) => deal.players[seat] || `seat ${seat}`;
const paragraph = (...words) => element("p", "", ...words);
const fill = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));

function whoPlays(deal) {
  const sideOf = (side) => {
    const players = [...new Set([deal.players[side], deal.players[side + 2]])].filter(Boolean).join(" and ");
    return players ? `${players} (${side}\u00a0and\u00a0${side + 2})` : Felt.say("side", side);
  };
  return {
    names: deal.players.map((name, seat) => (name ? `${name} (seat\u00a0${seat})` : Felt.say("seat", seat))),
    sides: [0, 1].map(sideOf),
    match: isInMatch(deal),
  };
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
  return Object.assign(badge, { title: verdict });
}

// The table, and the decision at hand

function drawTable(deal, scene) {
  const decision = deal.decisions[at.step];
  const decorate = (node, id, seat, place) => {
    if (place === "trick") return node.append(costBadge(at.deal, deal.decisions.findIndex(({ action }) => action === id)));
    if (seat !== decision?.seat || scene.trump === null) return;
    node.classList.toggle("illegal", !decision.choices.some(({ action }) => action === id));
    node.classList.toggle("chosen", id === decision.action);
    node.classList.toggle("rival", id === betterThan(decision));
  };
  const bottom = Number(byId("hands").value) || 0;
  const names = deal.players.map((name, seat) => (name ? `${seat}\u00a0·\u00a0${name}` : Felt.say("seat", seat)));
  const settled = !decision && deal.score && isInMatch(deal) && { totals: deal.score.after, carried: deal.score.held };
  const sides = [0, 1].map((side) => `${side}\u00a0and\u00a0${side + 2}`);
  drawFelt({ ...scene, ...settled }, { names, sides, match: isInMatch(deal), bottom, isOpen: isShown, decorate });
}

const betterThan = ({ verdict, rival }) => (verdict === "mistake" || verdict === "doubtful" ? rival : null);

function averageWords(deal, { rival, cost, reach }, verdict) {
  if (rival === null) return ["From this seat's view, no better choice was found."];
  const [amount, other] = [`${points(cost)} ± ${Math.ceil(reach)} points`, label(deal, rival)];
  if (verdict === "mistake") return [`It gives up ${amount} on average. Better was `, other, "."];
  if (verdict === "doubtful") return [`It seems to give up ${amount} on average against `, other, ", but that is not certain."];
  return ["Its best rival, ", other, `, gains ${amount} on average, which is too little or too unsure to count.`];
}

function openWords(deal, { openCost, choices, rival }) {
  if (!openCost) return ["With open cards, it costs nothing."];
  const costless = choices.filter((choice) => choice.openCost === 0);
  const best = costless.find(({ action }) => action === rival) ?? costless[0];
  return [`With open cards, it costs ${openCost} against `, label(deal, best.action), "."];
}

function preferenceBar({ preference }) {
  const bar = element("span", "preference", element("i", ""), `${Math.round(100 * preference)}%`);
  bar.style.setProperty("--share", preference);
  return bar;
}

function choicesTable(deal, decision) {
  const columns = [
    ["Choice", ({ action }) => label(deal, action)],
    isOpenBook() && ["Open-card cost", ({ openCost }) => openCost],
    isOpenBook() && decision.choices[0].cardPoints !== null && ["In card points", ({ cardPoints }) => cardPoints],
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

/** The caption, then the details. */
function decisionParts(deal, scene) {
  const [decision, who] = [deal.decisions[at.step], `Seat ${scene.toAct}`];
  const verdict = verdictOn(at.deal, at.step);
  if (verdict === null) return [[`${who} to act`], []];
  const caption = [who, scene.trump === null ? " bids: " : " plays ", label(deal, decision.action)];
  if (verdict === "forced") return [caption, [paragraph("It has no other choice.")]];
  const words = [averageWords(deal, decision, verdict), isOpenBook() && [" ", ...openWords(deal, decision)]];
  return [[...caption, " ", element("span", ["verdict", verdict], verdict)], [paragraph(words), choicesTable(deal, decision)]];
}

function endingParts(deal) {
  const { ending, score, forfeit, match } = deal;
  const isCutOff = match?.toCome > 0 && at.deal === deals.length - 1;
  const details = [
    score && Felt.dealScore(score, whoPlays(deal)),
    // What a bot says of its fault may name its cards.
    forfeit && paragraph(forfeit.reason, match && " Its side loses the match."),
    forfeit?.detail && isShown(forfeit.seat) && element("p", "note", forfeit.detail),
    isCutOff && paragraph(element("b", "", "The match goes on, but this page ends here.")),
  ];
  return [[ending], details];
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
  const rules = element("span", "note", Felt.say("rules", deal.rules.replaceAll(",", ", ")));
  fill("auction", element("div", "heading", element("h2", "", "Auction"), rules), Felt.auction(known, null, cell));
  byId("auction").classList.toggle("settled", scene.trump !== null);
  const hasTricks = known.tricks.length > 0;
  fill("tricks", ...(hasTricks ? [element("h2", "", "Tricks"), Felt.declarations(scene, null), Felt.tricks(known, null, cell)] : []));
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
  fill("sheet", element("h2", "", "Score sheet"), Felt.scoreSheet(scores, { ...whoPlays(deal), names: null }, cell));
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
  const place = [playerAt(deals[deal], seat), deals[deal].title.toLowerCase(), cardsBefore >= 0 && `trick\u00a0${(cardsBefore >> 2) + 1}`];
  const button = jumpButton(
    name,
    deal,
    step,
    verdict === "unlucky" ? element("span", "muted", points(Math.max(cost, 0))) : costBadge(deal, step),
    element("span", ["open", verdict === "unlucky" && "cost unlucky"], isOpenBook() && String(openCost)),
    label(deals[deal], action),
    element("span", "place", place.filter(Boolean).join(", ")),
  );
  button.addEventListener("click", () => (LISTS[name].visited = entry));
  return button;
}

function drawList(name, whenEmpty) {
  const [box, found] = [byId(name), listed(name)];
  const [scrolled, titles] = [box.scrollTop, ["Cost", isOpenBook() ? "Open" : "", "Choice", ""]];
  fill(
    name,
    found.length ? element("div", "titles", titles.map((title) => element("span", "", title))) : element("p", "note", whenEmpty),
    ...found.slice(0, MOST_LISTED).map((entry) => entryButton(name, entry)),
    found.length > MOST_LISTED && element("p", "note", `And ${found.length - MOST_LISTED} more.`),
  );
  // Not `scrollIntoView`, which would move the whole page.
  const current = box.querySelector(".current");
  const latest = current ? current.offsetTop - box.firstChild.offsetHeight : Infinity;
  const earliest = current ? current.offsetTop + current.offsetHeight - box.clientHeight : 0;
  box.scrollTop = Math.min(Math.max(scrolled, earliest), latest);
}

function drawLists() {
  const hidden = "While hands are hidden, only the shown seat's mistakes so far in this deal are listed.";
  drawList("mistakes", isOpenBook() ? "No mistake was found." : hidden);
  drawList("unlucky", "No sound choice cost much.");
  byId("luck").hidden = !isOpenBook();
}

function visitNext(name, change) {
  const found = listed(name);
  const place = found.indexOf(LISTS[name].visited);
  const next = found.at(place < 0 ? Math.min(change, 0) : (place + change) % found.length);
  if (!next) return;
  LISTS[name].visited = next;
  go(next.deal, next.step);
}

// Moving about

function drawControls(deal) {
  byId("deal").selectedIndex = at.deal;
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
  at.deal = clamp(dealNumber, deals);
  const deal = deals[at.deal];
  at.step = clamp(step, deal.scenes);
  const parts = [drawTable, drawDecision, drawHolders, drawHistory, drawSheet, drawLists, drawControls];
  keepingFocus(() => parts.forEach((draw) => draw(deal, deal.scenes[at.step])));
}

function showHands(mode, deal = at.deal, step = at.step) {
  byId("hands").value = mode;
  if (byId("hands").selectedIndex < 0) byId("hands").value = "none";
  byId("deal").replaceChildren(...deals.map(({ title, ending }) => new Option(isOpenBook() ? `${title} · ${ending}` : title)));
  go(deal, step);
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
  for (const list of Object.values(LISTS)) {
    list.visited = list.ranked.find((entry) => entry.deal === at.deal && entry.step === at.step) ?? list.visited;
  }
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

document.addEventListener("keydown", (event) => {
  const command = KEYS[event.key.toLowerCase()];
  if (!command || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select")) return;
  event.preventDefault();
  command(event);
});
const players = new Set(deals.flatMap((deal) => SEATS.map((seat) => playerAt(deal, seat))));
byId("player").append(...[...players].map((name) => new Option(name, name)));
byId("player").onchange = drawLists;
byId("back").onclick = () => stepBy(-1);
byId("forward").onclick = () => stepBy(1);
byId("step").oninput = (event) => go(at.deal, Number(event.target.value));
byId("deal").onchange = (event) => go(event.target.selectedIndex, 0);
byId("hands").onchange = (event) => showHands(event.target.value);
window.onhashchange = goToAddress;
goToAddress();
