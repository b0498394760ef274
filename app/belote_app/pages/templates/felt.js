"use strict";
/* The drawing that the browser table and the replay page share. It needs felt.css, and defines one name, `Felt`.

   A `scene` is what `scene(position)` in felt.py gives, and a `score` what `deal_score(deal)` in score_sheet.py gives.
   `who` is { names: [four seats], sides: [two sides] }; either may be left out. Names always stay text.

   Felt.table(root)                 Takes over an empty element, and returns draw(scene, options). The options are
                                    `who`'s, and these, all optional:
       bottom                       the seat that is nearest to the reader (0)
       isOpen(seat)                 whether to show a hand that the scene has (yes)
       decorate(node, card, seat, place)   called on each open card, with the place "hand" or "trick". It may add
                                    children, or the classes "illegal", "chosen" and "hinted"
       gathered                     a full trick has been picked up, so only its miniature is left (no)
       animate                      cards slide from where they were (no)
       match                        show the totals and the target (if either side has scored)
   Felt.auction(scene, who, cell)   A table of the bids in the order spoken. `cell(label, step)` may wrap each label;
   Felt.tricks(scene, who, cell)    the same for the tricks, each from its leader. `step` counts bids, then cards.
   Felt.declarations(scene, who)    A list of the Belotes called and the declarations, or null if there are none.
   Felt.dealScore(score, who)       The verdict, and the sum behind it. With `who.match`, the totals and the winner too.
   Felt.scoreSheet(scores, who, cell)   A row for each deal, with the totals. `cell(label, index)` may wrap its number.
   Felt.card(id)                    One card, or its back for null. Its width is the CSS variable --card.
   Felt.addBids(byGame)             Takes what `bids_by_game` in felt.py gives. Any other game is an error.
   Felt.bidsOf(game)                Its bids, each as { action, label, strain, hasValue }.
   Felt.text(action, game), Felt.label(action, game), Felt.contractText(contract)   "10♥" or "90 ♠", plain or coloured.
   Felt.setLanguage("fr" or "en"), Felt.say(key, ...values), Felt.addWords({ en, fr })   Draw again after a change.
   Felt.element(tag, classes, ...children)
*/
const Felt = (() => {
  const SEATS = [0, 1, 2, 3];
  const SUITS = "♠♥♦♣";
  const PASS = 32;
  const [JACK, QUEEN, KING, ACE] = [4, 5, 6, 7];

  // Words

  const WORDS = {
    en: {
      ranks: ["7", "8", "9", "10", "J", "Q", "K", "A"],
      strains: [...SUITS, "NT", "AT"],
      strainNames: ["Spades", "Hearts", "Diamonds", "Clubs", "No-trump", "All-trump"],
      kinds: { tierce: "tierce (20)", cinquante: "cinquante (50)", cent: "cent (100)", carre: "carré" },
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
        coinche: "Coinche: the above × 2",
        surcoinche: "Surcoinche: the above × 4",
        coincheOfContract: "Coinche: the value once more",
        surcoincheOfContract: "Surcoinche: the value twice more",
        held: "Litige: held for the next winners",
        released: "Held since a litige",
      },
      pass: "pass",
      bids: {},
      hiddenCard: "hidden card",
      seat: (seat) => `Seat ${seat}`,
      side: (side) => `Seats ${side} and ${side + 2}`,
      dealer: "Dealer",
      bidding: "Bidding",
      round: (second) => (second ? "Round two" : "Round one"),
      noBid: "No bid yet",
      lastTrick: "Last trick",
      thisDeal: "Deal",
      matchTo: (target) => `To ${target}`,
      onHold: (points) => `${points} points are held for the winners of the next deal.`,
      briefHold: (points) => `${points} held`,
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
      rules: (name) => `Rules: ${name}`,
      contract: "Contract",
      noDeals: "No deal has been scored yet.",
    },
    fr: {
      ranks: ["7", "8", "9", "10", "V", "D", "R", "A"],
      strains: [...SUITS, "SA", "TA"],
      strainNames: ["Pique", "Cœur", "Carreau", "Trèfle", "Sans atout", "Tout atout"],
      kinds: { tierce: "tierce (20)", cinquante: "cinquante (50)", cent: "cent (100)", carre: "carré" },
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
        coinche: "Coinche\u00a0: ce qui précède × 2",
        surcoinche: "Surcoinche\u00a0: ce qui précède × 4",
        coincheOfContract: "Coinche\u00a0: le contrat une fois de plus",
        surcoincheOfContract: "Surcoinche\u00a0: le contrat deux fois de plus",
        held: "Litige\u00a0: points remis en jeu",
        released: "Points du litige",
      },
      pass: "passe",
      bids: { take: "prend" },
      hiddenCard: "carte cachée",
      seat: (seat) => `Place ${seat}`,
      side: (side) => `Places ${side} et ${side + 2}`,
      dealer: "Donneur",
      bidding: "Enchères",
      round: (second) => (second ? "Second tour" : "Premier tour"),
      noBid: "Aucune enchère",
      lastTrick: "Dernier pli",
      thisDeal: "Donne",
      matchTo: (target) => `En ${target}`,
      onHold: (points) => `${points} points iront aux gagnants de la prochaine donne.`,
      briefHold: (points) => `${points} en litige`,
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
      rules: (name) => `Règles\u00a0: ${name}`,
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

  // Cards, on a face of 100 by 145

  const PIPS = [
    "M0-49C8-32 44-12 44 11C44 25 34 32 24 32C15 32 8 28 4 21C5 34 9 42 17 48H-17C-9 42-5 34-4 21" +
      "C-8 28-15 32-24 32C-34 32-44 25-44 11C-44-12-8-32 0-49Z",
    "M0 46C-8 32-46 8-46-20C-46-36-35-45-23-45C-12-45-3-38 0-26C3-38 12-45 23-45C35-45 46-36 46-20C46 8 8 32 0 46Z",
    "M0-50Q16-22 39 0Q16 22 0 50Q-16 22-39 0Q-16-22 0-50Z",
    "M-21-26a21 21 0 1 1 42 0a21 21 0 1 1-42 0ZM-47 10a21 21 0 1 1 42 0a21 21 0 1 1-42 0Z" +
      "M5 10a21 21 0 1 1 42 0a21 21 0 1 1-42 0ZM-9-10H9L12 6L4 16C5 32 9 42 17 48H-17C-9 42-5 32-4 16L-12 6Z",
  ];
  const pairs = (...rows) =>
    rows.flatMap((y) => [
      [39, y],
      [61, y],
    ]);
  const PIP_PLACES = [
    [...pairs(32, 72.5, 113), [50, 52]],
    [...pairs(32, 72.5, 113), [50, 52], [50, 93]],
    [...pairs(28, 57, 88, 117), [50, 72.5]],
    [...pairs(26, 59, 86, 119), [50, 42.5], [50, 102.5]],
  ];
  const [GOLD, SKIN, WHITE] = ["#e2ae36", "#f8dcc0", "#fffdf6"];
  const shape = (fill, path) => `<path fill="${fill}" d="${path}"/>`;
  const twice = (half) => `${half}<g transform="rotate(180 50 72.5)">${half}</g>`;

  function pip(suit, x, y, size) {
    const place = `translate(${x} ${y}) scale(${size / 100}) rotate(${y > 73 ? 180 : 0})`;
    return `<path fill="currentColor" stroke="none" transform="${place}" d="${PIPS[suit]}"/>`;
  }

  function court(rank, suit) {
    const [robe, trim] = suit === 1 || suit === 2 ? ["#c3303a", "#2b4f93"] : ["#2b4f93", "#c3303a"];
    const hair = {
      [JACK]: shape("#8a5426", "M40 32Q35 42 38 49H62Q65 42 60 32Z"),
      [QUEEN]: shape("#d9923a", "M41 30Q33 38 36 47Q32 55 38 58H62Q68 55 64 47Q67 38 59 30Z"),
      [KING]: shape("#d8d8dc", "M40 31Q34 42 37 51H63Q66 42 60 31Z"),
    };
    const finery = {
      [JACK]:
        shape(WHITE, "M40 51L50 54L60 51L57 59L50 55L43 59Z") +
        shape(GOLD, "M54 27Q58 15 70 17Q67 26 57 29Z") +
        shape(trim, "M36 33Q35 23 50 23Q64 23 64 32Q50 29 36 33Z"),
      [QUEEN]:
        shape(SKIN, "M43 52Q50 63 57 52L54 49H46Z") +
        shape(GOLD, "M41 32L39 22L45 26L50 18L55 26L61 22L59 32Q50 29 41 32Z") +
        `<circle cx="50" cy="26.5" r="1.7" fill="${trim}"/><circle cx="50" cy="58" r="2" fill="${GOLD}"/>`,
      [KING]:
        shape(WHITE, "M31 57Q35 52 42 51L50 62L58 51Q65 52 69 57L50 69Z") +
        shape("#d8d8dc", "M42 42Q42 54 50 59Q58 54 58 42Q55 47 50 44Q45 47 42 42Z") +
        shape(GOLD, "M39 33L36 19L43 25L46 17L50 23L54 17L57 25L64 19L61 33Z") +
        shape(trim, "M38.5 30H61.500L61 33H39Z"),
    };
    const half =
      hair[rank] +
      shape(robe, "M28 72.500V64Q29 53 43 51H57Q71 53 72 64V72.500Z") +
      shape(trim, "M43 52H57L55 72.500H45Z") +
      shape(GOLD, "M34 56L37 54L40 72.500H37ZM66 56L63 54L60 72.500H63Z") +
      `<ellipse cx="50" cy="40" rx="8.5" ry="10.5" fill="${SKIN}"/>` +
      finery[rank] +
      `<path d="M45.5 38.500h2M52.5 38.500h2" stroke-width="1.5"/>` +
      `<path d="M48 46q2 1.3 4 0" fill="none" stroke="#b0353c" stroke-width="1.1"/>`;
    return (
      `<rect x="27" y="12" width="46" height="121" rx="4" fill="#f7edd2" stroke="#cdb06a"/>` +
      `<g stroke="#33291f" stroke-width=".6" stroke-linejoin="round" stroke-linecap="round">${twice(half)}</g>` +
      `<circle cx="50" cy="72.5" r="8" fill="${WHITE}" stroke="${GOLD}" stroke-width="1.5"/>${pip(suit, 50, 72.5, 10)}`
    );
  }

  function face(id) {
    const [suit, rank] = [id >> 3, id % 8];
    const squeezed = rank === 3 ? `textLength="23" lengthAdjust="spacingAndGlyphs"` : "";
    const index = `<text x="14.5" y="27" ${squeezed}>${say("ranks")[rank]}</text>${pip(suit, 14.5, 42, 20)}`;
    const pips = () => PIP_PLACES[rank].map(([x, y]) => pip(suit, x, y, 19)).join("");
    const middle = rank === ACE ? pip(suit, 50, 72.5, 50) : rank >= JACK ? court(rank, suit) : pips();
    return `<svg viewBox="0 0 100 145" aria-hidden="true">${middle}${twice(index)}</svg>`;
  }

  function card(id) {
    const node = element("div", ["card", id === null ? "back" : /[♥♦]/.test(text(id)) && "red"]);
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", id === null ? say("hiddenCard") : text(id));
    if (id !== null) {
      node.dataset.card = id;
      node.innerHTML = face(Number(id));
    }
    return node;
  }

  // The table

  const PLACES = ["south", "east", "north", "west"];
  const playerOf = (trick, turn) => (trick.leader + turn) % 4;
  const bidderOf = (scene, step) => (scene.dealer + 1 + step) % 4;
  const kindsText = (kinds) => kinds.map((kind) => say("kinds")[kind]).join(", ");

  /** What a seat has just said: its last bid, or whatever went with its card. */
  function speech(scene, seat, gathered) {
    if (!scene.tricks.length) {
      const bid = scene.bids.findLast((_, step) => bidderOf(scene, step) === seat);
      return bid === undefined || (scene.trump !== null && bid === PASS) ? [] : [label(bid, scene.game)];
    }
    const trick = scene.tricks.at(-1);
    const played = gathered ? undefined : trick.cards[(seat - trick.leader + 4) % 4];
    const declared = scene.declarations.find((each) => each.seat === seat);
    const said = [];
    if (declared && scene.tricks.length === 1) said.push(kindsText(declared.kinds));
    if (declared?.points && scene.tricks.length === 2) said.push(...declared.cards.map((id) => label(id)));
    if ([QUEEN, KING].includes(played % 8) && scene.belotes[played >> 3] === seat) {
      const other = played + (played % 8 === QUEEN ? 1 : -1);
      said.push(scene.tricks.some(({ cards }) => cards.includes(other)) ? "Rebelote" : "Belote");
    }
    return said;
  }

  function openCard(id, seat, place, options) {
    const node = card(id);
    options.decorate?.(node, id, seat, place);
    return node;
  }

  function seatNode(scene, seat, options) {
    const held = scene.hands[seat];
    const isOpen = Array.isArray(held) && (options.isOpen?.(seat) ?? true);
    const cards = isOpen
      ? held.map((id) => openCard(id, seat, "hand", options))
      : Array.from({ length: held.length ?? held }, () => card(null));
    const hand = element("div", ["hand", isOpen ? "open" : "closed"], cards);
    hand.style.setProperty("--cards", Math.max(1, cards.length));
    const dealer = seat === scene.dealer && element("span", "chip dealer", "D");
    if (dealer) dealer.title = say("dealer");
    const isTaker = scene.trump !== null && scene.contract.seat === seat;
    const plate = element(
      "div",
      ["plate", seat === scene.toAct && "to-act"],
      dealer,
      element("span", "name", nameOf(options, seat)),
      isTaker && element("span", "chip taker", coloured(say("strains")[scene.trump])),
    );
    const words = speech(scene, seat, options.gathered).flatMap((each) => [each, " "]);
    const said = element("div", "said", words.length > 0 && element("span", "bubble", words));
    const node = element("div", ["seat", options.placeOf(seat)], plate, said, hand);
    node.dataset.seat = seat;
    return node;
  }

  function trickCards(trick, options, draw) {
    return trick.cards.map((id, turn) => {
      const seat = playerOf(trick, turn);
      const node = draw(id, seat);
      node.classList.add(`from-${options.placeOf(seat)}`);
      node.classList.toggle("winning", trick.cards.length === 4 && seat === trick.winner);
      return node;
    });
  }

  function middleNode(scene, options) {
    if (scene.trump === null) return element("div", "middle", scene.turned !== null && card(scene.turned));
    const trick = !options.gathered && scene.tricks.at(-1);
    return element(
      "div",
      "middle",
      trick && trickCards(trick, options, (id, seat) => openCard(id, seat, "trick", options)),
    );
  }

  function lastTrickNode(scene, options) {
    const trick = scene.tricks.at(options.gathered ? -1 : -2);
    const cards =
      trick &&
      element(
        "div",
        "cross",
        trickCards(trick, options, (id) => element("span", "tile", label(id))),
      );
    return element("div", "last-trick", trick && [cards, element("small", "", say("lastTrick"))]);
  }

  function contractNode(scene, options) {
    const { contract, turned } = scene;
    const strain = contract?.strain ?? (turned === null ? null : turned >> 3);
    const value = contract?.value && [contract.label, say("doubled")[contract.doubled]].join(" ").trim();
    const title = contract ? value || say("strainNames")[strain] : say("bidding");
    const waiting = turned === null ? say("noBid") : say("round", scene.bids.length >= 4);
    const isSecondRound = !contract && scene.bids.length >= 4;
    return element(
      "div",
      "contract",
      strain !== null &&
        !isSecondRound &&
        element("span", ["suit", strain > 3 && "letters"], coloured(say("strains")[strain])),
      element(
        "div",
        "",
        element("b", "", title),
        element("small", "", contract ? nameOf(options, contract.seat) : waiting),
      ),
    );
  }

  function tallyNode(scene, options) {
    const inMatch = options.match ?? scene.totals.some(Boolean);
    const row = (tag, ...cells) =>
      element(
        "tr",
        "",
        cells.map((cell) => cell !== false && element(tag, "", String(cell))),
      );
    const sides = [options.bottom % 2, 1 - (options.bottom % 2)];
    const rows = sides.map((side) =>
      row("td", sideOf(options, side), scene.points[side], inMatch && scene.totals[side]),
    );
    const table = element("table", "", row("th", "", say("thisDeal"), inMatch && say("matchTo", scene.target)), rows);
    return element("div", "tally", table, scene.carried > 0 && element("small", "", say("briefHold", scene.carried)));
  }

  const boxesOfCards = (root) =>
    new Map([...root.querySelectorAll("[data-card]")].map((node) => [node.dataset.card, node.getBoundingClientRect()]));

  function offset(from, to) {
    const [x, y] = [from.x + from.width / 2 - to.x - to.width / 2, from.y + from.height / 2 - to.y - to.height / 2];
    return `translate(${x}px, ${y}px)`;
  }

  /** Each card slides from where it was. One that was hidden comes from its player's hand. */
  function slide(felt, before) {
    for (const node of felt.querySelectorAll("[data-card]")) {
      const place = PLACES.find((name) => node.classList.contains(`from-${name}`));
      const [was, box] = [before.get(node.dataset.card), node.getBoundingClientRect()];
      const from = was ?? felt.querySelector(place ? `.${place} .hand` : ".middle").getBoundingClientRect();
      const start = {
        transform: `${offset(from, box)} scale(${was ? was.width / box.width : 0.5})`,
        opacity: was ? 1 : 0,
      };
      node.animate([start, { transform: "none", opacity: 1 }], { duration: 220, easing: "ease-out" });
    }
  }

  /** The cards of a trick that has just been picked up go to its winner. */
  function sweep(felt, cards, winnersPlace) {
    const swept = element("div", "middle swept", cards);
    swept.setAttribute("aria-hidden", "true");
    felt.append(swept);
    const to = felt.querySelector(`.${winnersPlace} .plate`).getBoundingClientRect();
    for (const node of cards) {
      delete node.dataset.card;
      const end = { transform: `${offset(to, node.getBoundingClientRect())} scale(0.4)`, opacity: 0 };
      node.animate([end], { duration: 320, easing: "ease-in", fill: "forwards" }).onfinish = () => swept.remove();
    }
  }

  function table(root) {
    const felt = element("div", "felt");
    root.classList.add("felt-frame");
    root.append(felt);
    return (scene, given = {}) => {
      const bottom = given.bottom ?? 0;
      const gathered = Boolean(given.gathered) && scene.tricks.at(-1)?.cards.length === 4;
      const options = { ...given, bottom, gathered, placeOf: (seat) => PLACES[(seat - bottom + 4) % 4] };
      const moves = given.animate && !matchMedia("(prefers-reduced-motion: reduce)").matches;
      const [before, onTable] = [moves && boxesOfCards(felt), [...felt.querySelectorAll(".middle [data-card]")]];
      const focused = felt.contains(document.activeElement) && document.activeElement.dataset.card;
      felt.replaceChildren(
        contractNode(scene, options),
        tallyNode(scene, options),
        ...SEATS.map((seat) => seatNode(scene, seat, options)),
        middleNode(scene, options),
        lastTrickNode(scene, options),
      );
      if (focused) felt.querySelector(`.hand [data-card="${focused}"]`)?.focus({ preventScroll: true });
      if (moves) slide(felt, before);
      if (moves && gathered && onTable.length === 4) sweep(felt, onTable, options.placeOf(scene.tricks.at(-1).winner));
    };
  }

  // Lists and sums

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
      ...source.declarations.map(({ seat, kinds, cards, points }) => {
        const outcome = points ? [" · ", ...cards.flatMap((id) => [label(id), " "]), `= ${points}`] : [];
        return item(seat, kindsText(kinds), ...outcome, !points && isSettled && ` · ${say("notShown")}`);
      }),
      ...source.belotes.flatMap((seat, suit) =>
        seat === null ? [] : [item(seat, "Belote ", coloured(SUITS[suit]), " (20)")],
      ),
    ];
    return items.length ? element("ul", "felt-list declarations", items) : null;
  }

  const totalOf = (lines) => [0, 1].map((side) => lines.reduce((sum, { points }) => sum + points[side], 0));
  const term = (points) => (points ? String(points).replace("-", "−") : "");
  const lineWords = (name) => known(say("lines")[name], `the score's line ${name}`);
  const lineRows = (lines) => lines.map(({ name, points }) => row("term", lineWords(name), points.map(term)));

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
          .split(/([♥♦])/)
          .map((part, place) => (place % 2 ? coloured(part) : part)),
      ),
      declarations(score, who),
      !isCountedInLines &&
        sum("count", say("count"), lineRows(count), row("sum", say("sum"), totalOf(count).map(String))),
      sum("scored", say("scored"), lineRows(lines), row("sum gains", say("dealSum"), score.gains.map(String)), totals),
      inMatch && matchEnd(score, who),
      element("small", "", say("rules", score.rules.replaceAll(",", ", "))),
    );
  }

  function scoreSheet(scores, who, cell = plainCell) {
    if (!scores.length) return element("p", "score-sheet", say("noDeals"));
    const inMatch = who?.match ?? true;
    const rows = scores.map(({ contract, result, gains, after, lines }, index) => {
      const moved = lines.filter(({ name }) => name === "held" || name === "released");
      const notes = moved.map(({ name, points }) => `${lineWords(name)} (${Math.abs(points[0] + points[1])})`);
      const summary = [
        contract && [coloured(bidText(contract)), ` ${nameOf(who, contract.seat)}`],
        element(
          "small",
          "",
          [say("doubled")[contract?.doubled], say("briefResults")[result], ...notes].filter(Boolean).join(" · "),
        ),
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

  return {
    table,
    auction,
    tricks,
    declarations,
    dealScore,
    scoreSheet,
    card,
    text,
    label,
    contractText,
    setLanguage,
    say,
    addWords,
    addBids,
    bidsOf,
    element,
  };
})();
