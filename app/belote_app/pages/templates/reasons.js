"use strict";
/* Why a choice got its verdict, from the averages of the play-outs behind it. It defines one name, `Reasons`.

   Each function takes a decision, as `decisions` in review.py gives it, and `about`:
       game, isBid, isYou
       camps    what a sentence calls the side that chose, and its opponents
       sides    what a table calls them
*/
const Reasons = (() => {
  const { element, say } = Felt;
  const { round } = Math;
  const LEAST_TRICK_SWING = 3; // Fewer points than this do not explain a loss.

  const points = (number) => String(round(number) || 0).replace("-", "−");
  const isFaulted = ({ verdict }) => verdict === "mistake" || verdict === "doubtful";
  const named = (action, { game, isBid }) => (isBid ? say("quoted", Felt.text(action, game).replace(" ", "\u00a0")) : Felt.text(action));
  const contractMade = (means) => means.made + means.other_made;

  /** A sentence with its hearts and diamonds in red. */
  const coloured = (words) =>
    words.split(/(\w*[♥♦]\ufe0e)/).map((part, place) => (place % 2 ? element("span", "call red", part) : part));

  /** Two chances as so many deals of 10, or of 100 if tenths would blur them. */
  function inDeals(b, inB, a, inA) {
    const of = Math.abs(inB - inA) < 0.15 ? 100 : 10;
    return [b, round(of * inB), a, round(of * inA), of];
  }

  function cardReasons({ action, compared, averages, reason }, about) {
    const [a, b, withA, withB] = [named(action, about), named(compared, about), averages[action], averages[compared]];
    const [own, other] = about.camps;
    // For what is good for the side that has it: the side for which it changes more, and its name in the averages.
    const gains = (name) => [withB[name] - withA[name], withA[`other_${name}`] - withB[`other_${name}`]];
    const mostChanged = (name) => (gains(name)[0] > gains(name)[1] ? [own, name] : [other, `other_${name}`]);
    const [[capotSide, capot], [trickSide, trick]] = ["capot", "trick_points"].map(mostChanged);
    const [won, saved] = gains("trick_points");
    return [
      reason === "contract" && say("contractReason", ...inDeals(b, contractMade(withB), a, contractMade(withA))),
      reason === "capot" && say("capotReason", capotSide, ...inDeals(b, withB[capot], a, withA[capot])),
      won + saved >= LEAST_TRICK_SWING && say("trickReason", trickSide, b, round(withB[trick]), a, round(withA[trick])),
      reason === "points" && say("pointsReason", own, b, round(withB.points), a, round(withA.points)),
    ];
  }

  /** The two likeliest ways for the deal to end after a bid. */
  function bidReason(bid, means, about) {
    const [own, other] = about.camps;
    const endings = [
      [say("makes", own), means.made],
      [say("fails", own), means.failed],
      [say("makes", other), means.other_made],
      [say("fails", other), means.other_failed],
      [say("ties"), means.litige],
      [say("allPass"), means.thrown_in],
    ];
    const likeliest = endings.sort((x, y) => y[1] - x[1]).slice(0, 2);
    const told = likeliest.filter(([, share]) => round(10 * share));
    return say("bidReason", named(bid, about), told.map(([what, share]) => say("inDeals", what, round(10 * share))));
  }

  function bidReasons({ action, compared, averages }, about) {
    const bids = [action, compared];
    const isCoinche = Felt.bidsOf(about.game).some((bid) => bids.includes(bid.action) && bid.strain === null);
    return [...bids.map((bid) => bidReason(bid, averages[bid], about)), isCoinche && say("stakes")];
  }

  function verdictWords(decision, about) {
    const { verdict, action, compared, cost, reach, highestCost } = decision;
    const [a, b, amount, most] = [named(action, about), named(compared, about), `${points(cost)}\u00a0±\u00a0${reach}`, highestCost];
    if (verdict === "unclear") return [say("unsettled", b, amount, most)];
    if (!isFaulted(decision)) return [most > 0 ? say("losesLittle", most) : say("losesNothing")];
    const reasons = (about.isBid ? bidReasons : cardReasons)(decision, about);
    return [say(verdict === "mistake" ? "better" : "seemsBetter", b), ...reasons, say("givesUp", a, amount)];
  }

  function hindsightWords(decision, about) {
    const { verdict, compared, openCost, choices } = decision;
    if (isFaulted(decision)) {
      const gain = openCost - choices.find(({ action }) => action === compared).openCost;
      return gain > 0 ? say("inHindsight", named(compared, about), gain) : say("lucky", named(compared, about), about.isYou);
    }
    if (!openCost) return say("bestInHindsight");
    const best = choices.find((choice) => choice.openCost === 0);
    return say(verdict === "unlucky" ? "badLuck" : "inHindsight", named(best.action, about), openCost);
  }

  /** Only the margin is known if the solver finished the deals. */
  function averagesTable({ action, compared, averages }, { game, isBid, sides }) {
    const row = (title, cell) =>
      element("tr", "", element("th", "", title), [action, compared].map((each) => element("td", "", cell(averages[each]))));
    const details = "made" in averages[action] && [
      !isBid && row(say("contractMade"), (means) => `${round(100 * contractMade(means))}\u202f%`),
      row(say("scoreOf", sides[0]), (means) => points(means.score)),
      row(say("scoreOf", sides[1]), (means) => points(means.other_score)),
    ];
    const titles = [say("onAverage"), Felt.label(action, game), Felt.label(compared, game)];
    const margins = row(say("margin"), (means) => points(means.margin));
    const table = element("table", "", element("tr", "", titles.map((title) => element("th", "", title))), details, margins);
    return Object.assign(table, { id: "averages" });
  }

  return {
    points,
    isFaulted,
    averagesTable,
    verdict: (decision, about) => coloured(verdictWords(decision, about).filter(Boolean).join(" ")),
    hindsight: (decision, about) => coloured(hindsightWords(decision, about)),
  };
})();
