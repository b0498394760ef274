"use strict";
/* Felt.auction(scene, who, cell)   A table of the bids in the order spoken. `cell(label, step)` may wrap each label;
   Felt.tricks(scene, who, cell)    the same for the tricks, each from its leader. `step` counts bids, then cards.
   Felt.declarations(scene, who)    A list of the Belotes called and the declarations, or null if there are none.
   Felt.dealScore(score, who)       The verdict, and the sum behind it. With `who.match`, the totals and the winner too.
   Felt.scoreSheet(scores, who, cell)   A row for each deal, with the totals. `cell(label, index)` may wrap its number.
*/
(() => {
  const { contractText, element, label, say } = Felt;
  const { SUITS, PASS, known, coloured, bidText, nameOf, sideOf, playerOf, bidderOf, declared } = Felt.shared;
  const SEATS = [0, 1, 2, 3];
  const FACTORS = { coinche: 2, surcoinche: 4 };

  const plainCell = (content) => content;
  const row = (classes, heading, ...cells) =>
    element(
      "tr",
      classes,
      element("th", "", heading),
      cells.flat().map((cell) => element("td", "", cell)),
    );
  const headings = (...titles) =>
    element(
      "tr",
      "headings",
      titles.flat().map((title) => element("th", "", title)),
    );

  function auction(scene, who, cell = plainCell) {
    const calls = scene.bids.map((bid, step) =>
      element("td", bid === PASS && "passed", cell(label(bid, scene.game), step)),
    );
    const rounds = Array.from({ length: Math.ceil(calls.length / 4) }, (_, round) =>
      calls.slice(4 * round, 4 * round + 4),
    );
    const speakers = headings(SEATS.map((step) => nameOf(who, bidderOf(scene, step))));
    return element(
      "table",
      "felt-list auction",
      speakers,
      rounds.map((cells) => element("tr", "", cells)),
    );
  }

  function tricks(scene, who, cell = plainCell) {
    const rows = scene.tricks.map((trick, number) => {
      const cards = SEATS.map((turn) => {
        const played =
          turn < trick.cards.length && cell(label(trick.cards[turn]), scene.bids.length + 4 * number + turn);
        return element("td", trick.cards.length === 4 && playerOf(trick, turn) === trick.winner && "winning", played);
      });
      const winner = element("td", "who", trick.cards.length === 4 && nameOf(who, trick.winner));
      return element(
        "tr",
        "",
        element("th", "", String(number + 1)),
        element("td", "who", nameOf(who, trick.leader)),
        cards,
        winner,
      );
    });
    return element("table", "felt-list tricks", headings("", say("leader"), "", "", "", "", say("winner")), rows);
  }

  /** It takes a score too, in which the showing is over. */
  function declarations(source, who) {
    const isSettled = !source.tricks || source.tricks.length > 1;
    const item = (seat, ...words) => element("li", "", element("b", "", nameOf(who, seat)), " · ", words);
    const items = [
      ...source.declarations.map(({ seat, cards, points, ...announced }) => {
        const outcome = points ? [" · ", ...cards.flatMap((id) => [label(id), " "]), coloured(`= ${points}`)] : [];
        return item(seat, ...declared(announced), ...outcome, !points && isSettled && ` · ${say("notShown")}`);
      }),
      ...source.belotes.flatMap((seat, suit) =>
        seat === null ? [] : [item(seat, "Belote ", coloured(SUITS[suit]), " (20)")],
      ),
    ];
    return items.length ? element("ul", "felt-list declarations", items) : null;
  }

  const totalOf = (lines) => [0, 1].map((side) => lines.reduce((sum, { points }) => sum + points[side], 0));
  const term = (points) => (points ? String(points).replace("-", "−") : "");
  const pointsIn = ({ points }) => Math.abs(points[0] + points[1]);
  /** Outside a match there is no next deal to hold points for. */
  const lineWords = (name, inMatch) =>
    known(say("lines")[name === "held" && !inMatch ? "unscored" : name], `the score's line ${name}`);

  /** A coinche multiplies the lines before it. They share its row, so that the column still adds up. */
  function lineRows(lines, inMatch) {
    const plain = ({ name, points }) => row("term", lineWords(name, inMatch), points.map(term));
    const place = lines.findIndex(({ name }) => name in FACTORS);
    if (place < 0) return lines.map(plain);
    const [stake, { name }] = [lines.slice(0, place), lines[place]];
    const sum = stake.map(pointsIn).join(" + ");
    const heading = [
      `${lineWords(name)} `,
      coloured(`${stake.length > 1 ? `(${sum})` : sum} × ${FACTORS[name]}`), // It stays on one line.
      stake.map((line) => element("small", "", `${pointsIn(line)} · ${lineWords(line.name)}`)),
    ];
    return [row("term", heading, totalOf(lines.slice(0, place + 1)).map(term)), ...lines.slice(place + 1).map(plain)];
  }

  function verdict({ contract, count, result }, who) {
    if (!contract) return say("allPassed");
    const [takers, defenders] = [0, 1].map((step) => totalOf(count)[(contract.seat + step) % 2]);
    let reason = contract.value ? say("needed", contract.value, takers) : say("compared", takers, defenders);
    if (contract.label === "capot") reason = say("neededCapot", result === "made");
    return `${say("takenBy", nameOf(who, contract.seat), contractText(contract))} ${reason}`;
  }

  function matchEnd({ winner, after, held }, who) {
    if (winner === null) return held > 0 && element("p", "held", say("onHold", held));
    return element("p", "match-won", say("matchWon", sideOf(who, winner), after[winner], after[1 - winner]));
  }

  function dealScore(score, who) {
    const { count, lines } = score;
    const sum = (name, title, ...rows) =>
      element("table", `felt-list ${name}`, headings(title, sideOf(who, 0), sideOf(who, 1)), ...rows);
    const isCountedInLines = count.every((line, place) => JSON.stringify(line) === JSON.stringify(lines[place]));
    const inMatch = who?.match ?? score.before.some(Boolean);
    const gains = row("sum gains", say("dealSum"), score.gains.map(String));
    const totals = inMatch && [
      row("before", say("before"), score.before.map(String)),
      row("sum after", say("after", score.target), score.after.map(String)),
    ];
    return element(
      "div",
      "deal-score",
      element("h3", "", say("results")[score.result]),
      element(
        "p",
        "",
        verdict(score, who)
          .split(/([♥♦]\ufe0e)/)
          .map((part, place) => (place % 2 ? coloured(part) : part)),
      ),
      declarations(score, who),
      !isCountedInLines &&
        sum("count", say("count"), lineRows(count), row("sum", say("sum"), totalOf(count).map(String))),
      sum("scored", say("scored"), lineRows(lines, inMatch), gains, totals),
      inMatch && matchEnd(score, who),
      element("small", "", say("rules", score.rules)),
    );
  }

  function scoreSheet(scores, who, cell = plainCell) {
    if (!scores.length) return element("p", "score-sheet", say("noDeals"));
    const inMatch = who?.match ?? true;
    const rows = scores.map(({ contract, result, gains, after, lines }, index) => {
      const moved = lines.filter(({ name }) => name === "held" || name === "released");
      const notes = moved.map((line) => `${lineWords(line.name, inMatch)} (${pointsIn(line)})`);
      const brief = !moved.some(({ name }) => name === "held") && say("briefResults")[result]; // Its note says it.
      const summary = [
        contract && [coloured(bidText(contract)), ` ${nameOf(who, contract.seat)}`],
        element("small", "", [say("doubled")[contract?.doubled], brief, ...notes].filter(Boolean).join(" · ")),
      ];
      const sides = [0, 1].map((side) =>
        element("td", "", String(gains[side]), inMatch && element("small", "", String(after[side]))),
      );
      return element("tr", "", element("th", "", cell(String(index + 1), index)), element("td", "", ...summary), sides);
    });
    const last = scores.at(-1);
    const totals = inMatch ? last.after : totalOf(scores.map(({ gains }) => ({ points: gains })));
    const foot = row("sum", "", inMatch ? say("after", last.target) : say("sum"), totals.map(String));
    const sheet = element(
      "table",
      "felt-list",
      headings("", say("contract"), sideOf(who, 0), sideOf(who, 1)),
      rows,
      foot,
    );
    return element("div", "score-sheet", sheet, inMatch && matchEnd(last, who));
  }

  Object.assign(Felt, { auction, tricks, declarations, dealScore, scoreSheet });
})();
