"use strict";

const byId = (id) => document.getElementById(id);
const { labelsByGame, back, agent, deals } = JSON.parse(byId("data").textContent);
const SEATS = [0, 1, 2, 3];
const LARGE_COST = 20;
const MISTAKES_LISTED = 50;

// The position shown is the one just before action `step` of deal `deal`.
const at = { deal: 0, step: 0 };

/** Strings become text nodes, so no name is ever read as markup. */
function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  node.className = [classes].flat().filter(Boolean).join(" ");
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

function jumpButton(deal, step, classes, ...children) {
  const button = element("button", [...classes, deal === at.deal && step === at.step && "current"], ...children);
  button.onclick = () => go(deal, step);
  return button;
}

const costOf = (frame) => frame.choices?.find((choice) => choice.action === frame.action).cost ?? 0;
const isRed = (text) => /[♥♦]/.test(text);
const nameOf = (action) => labelsByGame[deals[at.deal].game][action];
const label = (action) => element("span", isRed(nameOf(action)) && "red", nameOf(action));
const costBadge = (cost) => element("span", ["cost", cost >= LARGE_COST ? "large" : cost && "small"], String(cost));

function trickNumber(deal, step) {
  return Math.floor((step - deal.bids) / 4) + 1;
}

function isShown(seat, frame) {
  const mode = byId("hands").value;
  return mode === "all" || mode === String(seat) || (mode === "mover" && seat === frame.seat);
}

function card(id, classes = [], badge = null) {
  const node = element("div", ["card", ...classes], badge);
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", id === back ? "hidden card" : nameOf(id));
  node.insertAdjacentHTML("afterbegin", `<svg><use href="#face-${Number(id)}"/></svg>`);
  return node;
}

function handCard(id, seat, frame) {
  if (!isShown(seat, frame)) return card(back);
  if (seat !== frame.seat || frame.trump === null || !frame.choices) return card(id);
  const choice = frame.choices.find(({ action }) => action === id);
  return choice ? card(id, [id === frame.action && "chosen"], costBadge(choice.cost)) : card(id, ["illegal"]);
}

function drawSeat(seat, deal, frame) {
  const name = element("span", ["plate", "clipped", seat === frame.seat && "to-act"], `${seat} · ${deal.players[seat]}`);
  name.title = `Seat ${seat}: ${deal.players[seat]}`;
  const said = [seat === deal.dealer && "dealer", frame.said[seat]].filter(Boolean).join(", ");
  const hand = element("div", "hand", frame.hands[seat].map((id) => handCard(id, seat, frame)));
  hand.style.setProperty("--cards", Math.max(1, frame.hands[seat].length));
  byId(`seat-${seat}`).replaceChildren(name, element("span", "said", said), hand);
}

function drawMiddle(deal, frame) {
  const { leader, cards, winner } = frame.trick ?? { cards: [] };
  const played = cards.map((id, position) => {
    const seat = (leader + position) % 4;
    const cost = costOf(deal.frames[at.step - cards.length + position]);
    return card(id, [`from-${seat}`, seat === winner && "winning"], cost > 0 && costBadge(cost));
  });
  byId("middle").replaceChildren(...(frame.trump === null && deal.turned !== null ? [card(deal.turned)] : played));
  byId("middle").classList.toggle("gathered", cards.length === 4 && "action" in frame);
}

function drawCorners(deal, frame) {
  const [symbol, title, detail] = frame.heading;
  byId("contract").replaceChildren(
    element("span", ["suit", isRed(symbol) && "red"], symbol),
    element("span", "", element("b", "", title), element("small", "", detail)),
  );
  const column = (name, numbers) => [element("small", "", name), ...numbers.map((n) => element("b", "", String(n)))];
  byId("score").replaceChildren(
    ...["Seats", "0 and 2", "1 and 3"].map((text) => element("small", "", text)),
    ...column("Points", frame.points),
    ...(deal.totals.some(Boolean) ? column("Match", deal.totals) : []),
  );
}

function choiceRow({ action, cost, preference }, frame) {
  const bar = element("span", "preference", element("i", ""), `${Math.round(100 * preference)}%`);
  bar.style.setProperty("--share", preference);
  const cells = [label(action), cost !== null && costBadge(cost), agent !== null && bar];
  return element("tr", action === frame.action && "chosen", cells.map((cell) => element("td", "", cell)));
}

function drawDecision(deal, frame) {
  const caption = byId("caption");
  const choices = byId("choices");
  choices.replaceChildren();
  if (!frame.choices) return caption.replaceChildren(deal.ending);
  const who = `Seat ${frame.seat}`;
  if (!isShown(frame.seat, frame)) return caption.replaceChildren(`${who} to act`);
  const cost = costOf(frame);
  const verdict = frame.choices.length === 1 ? ", its only legal card" : cost ? `, which costs ${cost}` : ", at no cost";
  if (frame.trump === null) caption.replaceChildren(`${who} bids: `, label(frame.action));
  else caption.replaceChildren(`${who} plays `, label(frame.action), verdict);
  const titles = ["Choice", frame.trump === null ? "" : "Cost", agent === null ? "" : `${agent} prefers`];
  const ranked = [...frame.choices].sort((a, b) => a.cost - b.cost || b.preference - a.preference);
  choices.append(
    element("tr", "", titles.map((title) => element("th", "clipped", title))),
    ...ranked.map((choice) => choiceRow(choice, frame)),
  );
}

/** Which cards are unseen gives a hand away, so they are listed only while that hand is shown. */
function drawHolders(frame) {
  if (!byId("holders")) return;
  const holders = (isShown(frame.seat, frame) && frame.holders) || [];
  const others = SEATS.filter((seat) => seat !== frame.seat);
  const rows = holders.map(([id, ...chances]) => {
    const cells = others.map((seat) => {
      const isHeld = isShown(seat, frame) && frame.hands[seat].includes(id);
      const cell = element("td", isHeld && "held", `${chances[seat]}%`);
      cell.style.setProperty("--share", chances[seat] / 100);
      return cell;
    });
    return element("tr", "", element("th", "", label(id)), cells);
  });
  const titles = ["", ...others.map((seat) => `Seat ${seat}`)].map((title) => element("th", "", title));
  byId("guesser").replaceChildren(rows.length ? `Seat ${frame.seat}'s odds on each card` : "Who holds what");
  byId("holders").replaceChildren(...(rows.length ? [element("tr", "", titles), ...rows] : []));
}

function logCell(deal, step) {
  const frame = deal.frames[step];
  // A card that is still in a hidden hand stays hidden here too.
  if (step >= at.step && !isShown(frame.seat, deal.frames[at.step])) return jumpButton(at.deal, step, ["later"], "·");
  const trick = step >= deal.bids && deal.frames[deal.bids + 4 * trickNumber(deal, step)]?.trick;
  const classes = [step > at.step && "later", trick?.winner === frame.seat && "winning"];
  return jumpButton(at.deal, step, classes, label(frame.action), costOf(frame) > 0 && costBadge(costOf(frame)));
}

/** The first step of each bidding round and of each trick. */
function roundStarts(deal) {
  const steps = [...deal.frames.keys()].slice(0, -1);
  return steps.filter((step) => (step < deal.bids ? step : step - deal.bids) % 4 === 0);
}

function drawLog(deal) {
  const starts = roundStarts(deal);
  const rows = starts.map((start, row) => {
    const cells = SEATS.map(() => element("td", ""));
    for (let step = start; step < (starts[row + 1] ?? deal.frames.length - 1); step++) {
      cells[deal.frames[step].seat].append(logCell(deal, step));
    }
    return element("tr", "", element("th", "", start < deal.bids ? "Bids" : String(trickNumber(deal, start))), cells);
  });
  const titles = ["", ...SEATS.map((seat) => `Seat ${seat}`)].map((title) => element("th", "", title));
  byId("log").replaceChildren(element("tr", "", titles), ...rows);
}

const mistakes = deals
  .flatMap(({ frames }, deal) => frames.map((frame, step) => ({ deal, step, frame, cost: costOf(frame) })))
  .filter(({ cost }) => cost > 0)
  .sort((a, b) => b.cost - a.cost)
  .slice(0, MISTAKES_LISTED);

function drawMistakes() {
  const list = byId("mistakes");
  const buttons = mistakes.map(({ deal, step, frame, cost }) => {
    const { players, title } = deals[deal];
    const place = `${players[frame.seat]}, ${title.toLowerCase()}, trick ${trickNumber(deals[deal], step)}`;
    return jumpButton(deal, step, [], costBadge(cost), label(frame.action), element("span", "clipped muted", place));
  });
  const scrolled = list.scrollTop;
  list.replaceChildren(...(buttons.length ? buttons : ["No card cost anything."]));
  const top = list.querySelector(".current")?.offsetTop ?? scrolled;
  list.scrollTop = top < scrolled || top > scrolled + list.clientHeight - 24 ? top : scrolled;
}

function go(dealNumber, step) {
  const clamp = (number, items) => Math.max(0, Math.min(items.length - 1, number || 0));
  at.deal = clamp(dealNumber, deals);
  const deal = deals[at.deal];
  at.step = clamp(step, deal.frames);
  const frame = deal.frames[at.step];
  SEATS.forEach((seat) => drawSeat(seat, deal, frame));
  drawMiddle(deal, frame);
  drawCorners(deal, frame);
  drawDecision(deal, frame);
  drawHolders(frame);
  drawLog(deal);
  drawMistakes();
  byId("deal").selectedIndex = at.deal;
  Object.assign(byId("step"), { max: deal.frames.length - 1, value: at.step });
  byId("back").disabled = at.step === 0 && at.deal === 0;
  byId("forward").disabled = at.step === deal.frames.length - 1 && at.deal === deals.length - 1;
  try {
    history.replaceState(null, "", `#${at.deal + 1}-${at.step}`);
  } catch {
    // A sandboxed frame, such as a notebook's, has no address to update.
  }
}

function stepBy(change) {
  const step = at.step + change;
  if (step < 0 && at.deal > 0) go(at.deal - 1, Infinity);
  else if (step >= deals[at.deal].frames.length && at.deal < deals.length - 1) go(at.deal + 1, 0);
  else go(at.deal, step);
}

function nextMistake() {
  const current = mistakes.findIndex(({ deal, step }) => deal === at.deal && step === at.step);
  const next = mistakes[(current + 1) % mistakes.length];
  if (next) go(next.deal, next.step);
}

function cycleHands() {
  const hands = byId("hands");
  hands.value = { all: "mover", mover: "none" }[hands.value] ?? "all";
  go(at.deal, at.step);
}

function goToAddress() {
  const [deal, step] = location.hash.slice(1).split("-").map((text) => parseInt(text, 10));
  go(deal - 1, step);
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
  h: cycleHands,
  m: nextMistake,
};

document.addEventListener("keydown", (event) => {
  const command = KEYS[event.key.toLowerCase()];
  if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command();
});
byId("back").onclick = () => stepBy(-1);
byId("forward").onclick = () => stepBy(1);
byId("step").oninput = (event) => go(at.deal, Number(event.target.value));
byId("deal").onchange = (event) => go(event.target.selectedIndex, 0);
byId("hands").onchange = () => go(at.deal, at.step);
window.onhashchange = goToAddress;
goToAddress();
