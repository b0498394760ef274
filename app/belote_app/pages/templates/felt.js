"use strict";
/* The drawing that the browser table and the replay page share. It defines one name, `Felt`, with the words for the
   game. felt-cards.js, felt-table.js and felt-scores.js add to it, in that order, and need felt.css.

   A `scene` is what `scene(position)` in felt.py gives, and a `score` what `deal_score(deal)` in score_sheet.py gives.
   `who` is { names: [four seats], sides: [two sides] }; either may be left out. Names always stay text.

   Felt.addBids(byGame)             Takes what `bids_by_game` in felt.py gives. Any other game is an error.
   Felt.bidsOf(game)                Its bids, each as { action, label, strain, hasValue }.
   Felt.text(action, game), Felt.label(action, game), Felt.contractText(contract)   "10♥" or "90 ♠", plain or coloured.
   Felt.setLanguage("fr" or "en"), Felt.say(key, ...values), Felt.addWords({ en, fr })   Draw again after a change.
   Felt.element(tag, classes, ...children)
*/
const Felt = (() => {
  const SUITS = ["♠\ufe0e", "♥\ufe0e", "♦\ufe0e", "♣\ufe0e"]; // Without U+FE0E, an iPhone may draw them as emoji.
  const PASS = 32;

  // The parts of a name such as "ffb, tie=takers".
  const RULES_IN_FRENCH = {
    standard: "belote classique",
    ffb: "belote de la FFB",
    "ffb-declarations": "belote de la FFB avec annonces",
    contree: "contrée",
    colver: "contrée de Colver",
    "overtrump_partner=yes": "on monte sur son partenaire",
    "overtrump_partner=no": "sans monter sur son partenaire",
    "must_undertrump=yes": "on sous-coupe",
    "must_undertrump=no": "sans sous-couper",
    "tie=takers": "égalité aux preneurs",
    "tie=defenders": "égalité à la défense",
    "tie=litige": "avec litige",
    "belote_counts=no": "belote hors contrat",
    "belote_on_failure=holder": "belote imprenable",
    "belote_on_failure=defenders": "belote prenable",
    "belote_called=yes": "belote annoncée",
    "belote_called=no": "belote non annoncée",
    "declarations=yes": "avec annonces",
    "declarations=no": "sans annonces",
    "scoring=bids": "aux points annoncés",
    "no_trump=yes": "avec sans atout et tout atout",
  };
  const inFrench = (rule) => RULES_IN_FRENCH[rule] ?? rule;

  const WORDS = {
    en: {
      ranks: ["7", "8", "9", "10", "J", "Q", "K", "A"],
      strains: [...SUITS, "NT", "AT"],
      strainNames: ["Spades", "Hearts", "Diamonds", "Clubs", "No-trump", "All-trump"],
      kinds: { tierce: "tierce", cinquante: "cinquante", cent: "cent", carre: "carré" },
      runTo: [null, null, "to the 9", "to the 10", "to the jack", "to the queen", "to the king", "to the ace"],
      carreOf: [null, null, "of nines", "of tens", "of jacks", "of queens", "of kings", "of aces"],
      results: { made: "Contract made", failed: "Contract failed", litige: "Litige", thrown_in: "Thrown in" },
      briefResults: { made: "made", failed: "failed", litige: "litige", thrown_in: "all passed" },
      doubled: ["", "coinched", "surcoinched"],
      lines: {
        cards: "Card points",
        lastTrick: "Last trick",
        capot: "Capot: all eight tricks",
        belote: "Belote",
        beloteTaken: "Belote, taken from the losers",
        declarations: "Declarations",
        declarationsTaken: "Declarations, taken from the losers",
        allPoints: "The whole deal, to its winners",
        rounding: "Rounded to tens",
        contract: "The contract's value",
        coinche: "Coinche:",
        surcoinche: "Surcoinche:",
        coincheOfContract: "Coinche: the value once more",
        surcoincheOfContract: "Surcoinche: the value twice more",
        held: "Litige: held for the next winners",
        unscored: "Litige: not scored",
        released: "Held since a litige",
      },
      pass: "pass",
      passAgain: "pass again",
      bids: {},
      hiddenCard: "hidden card",
      seat: (seat) => `Seat ${seat}`,
      side: (side) => `Seats ${side} and ${side + 2}`,
      seats: ["You", "East", "North", "West"],
      sides: ["Us", "Them"],
      otherLanguage: "FR",
      auction: "Auction",
      announced: "Declarations",
      scoreSheet: "Score sheet",
      dealer: "Dealer",
      bidding: "Bidding",
      round: (second) => (second ? "Round two" : "Round one"),
      noBid: "No bid yet",
      lastTrick: "Last trick",
      thisDeal: "Deal",
      matchTo: (target) => `To ${target}`,
      onHold: (points) => `${points} points are held for the winners of the next deal.`,
      briefHold: (points) => `${points} held`,
      led: "led",
      leader: "Led by",
      winner: "Won by",
      notShown: "not counted",
      takenBy: (name, contract) => `Taker: ${name}, ${contract}.`,
      needed: (needed, made) => `The takers needed ${needed} and made ${made}.`,
      neededCapot: (made) => `The takers needed all eight tricks, and ${made ? "won them" : "lost at least one"}.`,
      compared: (takers, defenders) => `The takers made ${takers}, and the defenders ${defenders}.`,
      allPassed: "Everyone passed, so nobody scores.",
      count: "Points made",
      scored: "Score",
      sum: "Total",
      dealSum: "This deal",
      before: "Before this deal",
      after: (target) => `Match, to ${target}`,
      matchWon: (side, high, low) => `Winners of the match: ${side}, ${high} to ${low}.`,
      rulesName: (name) => name.split(/, ?/).join(", "),
      rules: (name) => `Rules: ${say("rulesName", name)}`,
      contract: "Contract",
      noDeals: "No deal has been scored yet.",
    },
    fr: {
      ranks: ["7", "8", "9", "10", "V", "D", "R", "A"],
      strains: [...SUITS, "SA", "TA"],
      strainNames: ["Pique", "Cœur", "Carreau", "Trèfle", "Sans atout", "Tout atout"],
      kinds: { tierce: "tierce", cinquante: "cinquante", cent: "cent", carre: "carré" },
      runTo: [null, null, "au 9", "au 10", "au valet", "à la dame", "au roi", "à l’as"],
      carreOf: [null, null, "de 9", "de 10", "de valets", "de dames", "de rois", "d’as"],
      results: { made: "Contrat réussi", failed: "Contrat chuté", litige: "Litige", thrown_in: "Donne passée" },
      briefResults: { made: "fait", failed: "chuté", litige: "litige", thrown_in: "passée" },
      doubled: ["", "coinché", "surcoinché"],
      lines: {
        cards: "Points des plis",
        lastTrick: "Dix de der",
        capot: "Capot\u00a0: les huit plis",
        belote: "Belote",
        beloteTaken: "Belote, prise aux perdants",
        declarations: "Annonces",
        declarationsTaken: "Annonces, prises aux perdants",
        allPoints: "Toute la donne, aux gagnants",
        rounding: "Arrondi à la dizaine",
        contract: "Valeur du contrat",
        coinche: "Coinche\u00a0:",
        surcoinche: "Surcoinche\u00a0:",
        coincheOfContract: "Coinche\u00a0: le contrat une fois de plus",
        surcoincheOfContract: "Surcoinche\u00a0: le contrat deux fois de plus",
        held: "Litige\u00a0: points remis en jeu",
        unscored: "Litige\u00a0: points non marqués",
        released: "Points du litige",
      },
      pass: "passe",
      passAgain: "deux",
      bids: { take: "prend" },
      hiddenCard: "carte cachée",
      seat: (seat) => `Place ${seat}`,
      side: (side) => `Places ${side} et ${side + 2}`,
      seats: ["Vous", "Est", "Nord", "Ouest"],
      sides: ["Nous", "Eux"],
      otherLanguage: "EN",
      auction: "Enchères",
      announced: "Annonces",
      scoreSheet: "Feuille de marque",
      dealer: "Donneur",
      bidding: "Enchères",
      round: (second) => (second ? "Second tour" : "Premier tour"),
      noBid: "Aucune enchère",
      lastTrick: "Dernier pli",
      thisDeal: "Donne",
      matchTo: (target) => `En ${target}`,
      onHold: (points) => `${points} points iront aux gagnants de la prochaine donne.`,
      briefHold: (points) => `${points} en litige`,
      led: "entame",
      leader: "Entame",
      winner: "Pli à",
      notShown: "ne compte pas",
      takenBy: (name, contract) => `Preneur\u00a0: ${name}, ${contract}.`,
      needed: (needed, made) => `Il fallait ${needed} points aux preneurs, qui en font ${made}.`,
      neededCapot: (made) => `Il fallait les huit plis aux preneurs, qui ${made ? "les font" : "ne les font pas"}.`,
      compared: (takers, defenders) => `Les preneurs font ${takers} points, et la défense ${defenders}.`,
      allPassed: "Tout le monde a passé\u00a0: personne ne marque.",
      count: "Points faits",
      scored: "Marque",
      sum: "Total",
      dealSum: "Cette donne",
      before: "Avant cette donne",
      after: (target) => `Partie, en ${target}`,
      matchWon: (side, high, low) => `Vainqueurs de la partie\u00a0: ${side}, ${high} à ${low}.`,
      rulesName: (name) => name.split(/, ?/).map(inFrench).join(", "),
      rules: (name) => `Règles\u00a0: ${say("rulesName", name)}`,
      contract: "Contrat",
      noDeals: "Aucune donne n’est encore marquée.",
    },
  };
  let language = "en";

  function say(key, ...values) {
    const words = WORDS[language][key];
    return typeof words === "function" ? words(...values) : words;
  }

  function setLanguage(wanted) {
    document.documentElement.lang = language = Object.hasOwn(WORDS, wanted) ? wanted : "en";
  }

  function addWords(more) {
    for (const [name, words] of Object.entries(more)) Object.assign(WORDS[name], words);
  }

  /** Strings become text nodes, so no name is ever read as markup. */
  function element(tag, classes, ...children) {
    const node = document.createElement(tag);
    node.className = [classes].flat().filter(Boolean).join(" ");
    node.append(...children.flat(2).filter((child) => child !== null && child !== undefined && child !== false));
    return node;
  }

  const BIDS = new Map();

  function addBids(byGame) {
    for (const [game, bids] of Object.entries(byGame)) BIDS.set(game, bids);
  }

  function known(found, what) {
    if (found === undefined) throw new Error(`This page does not know ${what}.`);
    return found;
  }

  const bidsOf = (game) => known(BIDS.get(game), `the game ${game}`);

  function text(action, game) {
    if (action < PASS) return say("ranks")[action % 8] + SUITS[action >> 3];
    if (action === PASS) return say("pass");
    const { label, strain } = known(
      bidsOf(game).find((bid) => bid.action === action),
      `bid ${action} of ${game}`,
    );
    return [say("bids")[label] ?? label, say("strains")[strain]].filter(Boolean).join(" ");
  }

  const coloured = (words) => element("span", ["call", /[♥♦]/.test(words) && "red"], words);
  const label = (action, game) => coloured(text(action, game));
  const bidText = (contract) => [contract.label, say("strains")[contract.strain]].filter(Boolean).join(" ");
  const contractText = (contract) => [bidText(contract), say("doubled")[contract.doubled]].filter(Boolean).join(" ");
  const nameOf = (who, seat) => who?.names?.[seat] ?? say("seat", seat);
  const sideOf = (who, side) => who?.sides?.[side] ?? say("side", side);
  const playerOf = (trick, turn) => (trick.leader + turn) % 4;
  const bidderOf = (scene, step) => (scene.dealer + 1 + step) % 4;

  /** A seat's declarations, each with its height if that is known. */
  function declared({ kinds, tops }) {
    const height = (kind, top) =>
      kind === "carre"
        ? [" ", say("carreOf")[top % 8]]
        : [" ", say("runTo")[top % 8], "\u00a0", coloured(SUITS[top >> 3])];
    return kinds.flatMap((kind, place) => [
      place ? ", " : "",
      say("kinds")[kind],
      ...(tops.length ? height(kind, tops[place]) : []),
    ]);
  }

  return {
    text,
    label,
    contractText,
    setLanguage,
    say,
    addWords,
    addBids,
    bidsOf,
    element,
    shared: { SUITS, PASS, known, coloured, bidText, nameOf, sideOf, playerOf, bidderOf, declared },
  };
})();
