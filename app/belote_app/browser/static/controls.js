"use strict";
/* The keys, the buttons and the settings. It is loaded last, and starts the page. */

function moveSelection(change) {
  const choices = [...document.querySelectorAll(SELECTABLE)];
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
  arrowleft: () => moveSelection(-1),
  arrowright: () => moveSelection(1),
  arrowup: () => bidding.raise(1),
  arrowdown: () => bidding.raise(-1),
  p: bidding.pass,
  c: bidding.double,
  h: askForHint,
  n: offerNewMatch,
  s: () => openDialog("sheet"),
  r: openReview,
  "?": () => openDialog("help"),
};

function commandFor({ key, code, target }) {
  if (document.querySelector("dialog[open]")) return key.toLowerCase() === "r" && byId("result").open && openReview;
  if ((key === "Enter" || key === " ") && target.matches(".playable")) return () => play(Number(target.dataset.card));
  // On a French keyboard, the row of digits types other signs.
  const number = /^([1-8])$/.exec(key) ?? /^Digit([1-8])$/.exec(code);
  return number ? () => pressNumber(Number(number[1])) : KEYS[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) command();
});

// Buttons

byId("hint").onclick = askForHint;
byId("go-on").onclick = goOn;
byId("review").onclick = () => byId("go-on").focus(); // So that Enter goes on, after the review.
byId("open-new-match").onclick = offerNewMatch;
byId("open-sheet").onclick = KEYS.s;
byId("open-help").onclick = KEYS["?"];
byId("stage").onclick = ({ target }) => target.closest(".contract, .tally") && KEYS.s();
for (const button of document.querySelectorAll("[data-closes]"))
  button.onclick = () => button.closest("dialog").close();
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => (timeTurn(), present());
document.addEventListener("visibilitychange", timeTurn);
addEventListener("pageshow", timeTurn);

// Settings

function setLanguage(language) {
  Felt.setLanguage(language);
  for (const node of document.querySelectorAll("[data-says]")) node.textContent = say(node.dataset.says);
  byId("open-help").setAttribute("aria-label", say("help"));
  const cell = (words) => element("td", "", words);
  byId("keys").replaceChildren(...say("keys").map((cells) => element("tr", "", cells.map(cell))));
  draw();
}

byId("language").onclick = () => {
  const language = say("otherLanguage").toLowerCase();
  Memory.write("language", language);
  setLanguage(language);
};
byId("pace").value = Memory.read("pace");
byId("pace").value ||= "1";
byId("pace").onchange = () => Memory.write("pace", byId("pace").value);
byId("forced").checked = Memory.read("forced") === "true";
byId("forced").onchange = () => Memory.write("forced", byId("forced").checked);

setLanguage(Memory.read("language") ?? navigator.language.slice(0, 2));
Line.listen(onNews, onFault);
