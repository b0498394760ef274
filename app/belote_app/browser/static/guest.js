"use strict";
/* A study's front page. It gives the task and the rules, and after the last deal the guest's proof of having played. */
const { element } = Felt;
let about = null; // The server's reply, or false if there is none.

const words = () => Felt.say("guest");
const each = (tag, texts) => texts.filter(Boolean).map((text) => element(tag, "", text));
const section = (title, ...content) => element("section", "", title && element("h2", "", title), ...content);
const link = (id, classes, href, text) => Object.assign(element("a", classes, text), { id, href });

function ranking([kind, cards]) {
  const ranks = cards.map(([rank]) => element("th", "", Felt.say("ranks")[rank]));
  const points = cards.map(([, worth]) => element("td", "", worth));
  const rows = [ranks, points].map((cells) => element("tr", "", cells));
  return Object.assign(element("table", "", element("caption", "", words().rankings[kind]), rows), { id: kind });
}

function rulesSection({ rules, rankings }) {
  const said = words();
  const part = (name, ...content) => [element("h3", "", said.headings[name]), ...content];
  const isContree = rules.game === "contree";
  return section(
    said.rulesOf[rules.game],
    element("p", "", said.outline),
    part("cards", Object.entries(rankings).map(ranking)),
    part("bidding", each("p", isContree ? said.auction(rules) : said.taking)),
    part("play", element("p", "", said.trick), element("ul", "", each("li", said.obligations(rules)))),
    rules.declarations && part("declarations", each("p", said.declarations)),
    part("scoring", each("p", [...said.points(rules), ...(isContree ? said.contreeScore : said.classicScore)(rules)])),
  );
}

function welcome({ decks, played, begun, welcome: texts }) {
  const said = words();
  const own = texts[document.documentElement.lang] || texts.en || texts.fr;
  const start = (id) => link(id, "button", "table", begun ? said.goOn : said.start);
  return [
    begun && section(said.back, element("p", "", said.progress(played, decks)), start("go-on")),
    own && section(null, element("p", "welcome", own)),
    section(said.headings.task, each("p", said.task(decks))),
    section(said.headings.recorded, each("p", said.recorded)),
    Object.assign(rulesSection(about), { id: "rules" }),
    start("start"),
  ];
}

function farewell({ code, redirect }) {
  const said = words();
  return section(
    said.thanks,
    element("p", "", said.finished),
    code && [element("p", "", said.code), element("p", "code", code)],
    redirect ? link("leave", "button", redirect, said.leave) : element("p", "", said.mayClose),
    element("p", "", link("reviews", "", "table", said.reviews)),
  );
}

function draw() {
  document.getElementById("language").textContent = words().otherLanguage;
  if (about === null) return;
  const content = !about ? [section(null, words().offline)] : about.completion ? [farewell(about.completion)] : welcome(about);
  document.querySelector("main").replaceChildren(...content.filter(Boolean));
}

async function ask() {
  about = await fetch("about")
    .then((reply) => reply.ok && reply.json())
    .catch(() => false);
  draw();
  if (!about) setTimeout(ask, 2000);
}

document.getElementById("language").onclick = () => {
  const other = document.documentElement.lang === "fr" ? "en" : "fr";
  Memory.write("language", other); // The table reads it too.
  Felt.setLanguage(other);
  draw();
};
// Also when the Back button brings the page out of the browser's cache, since the guest may have played meanwhile.
addEventListener("pageshow", () => {
  Felt.setLanguage(Memory.read("language") ?? navigator.language.slice(0, 2));
  draw();
  ask();
});
