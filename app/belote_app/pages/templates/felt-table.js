"use strict";
/* Felt.table(root)                 Takes over an empty element, and returns draw(scene, options). The options are
                                    `who`'s, and these, all optional:
       bottom                       the seat that is nearest to the reader (0)
       isOpen(seat)                 whether to show a hand that the scene has (yes)
       decorate(node, card, seat, place)   called on each open card, with the place "hand" or "trick". It may add
                                    children, or the classes "illegal" and "chosen"
       gathered                     a full trick has been picked up, so only its miniature is left (no)
       animate                      cards slide from where they were (no)
       match                        show the totals and the target (if either side has scored)
   On `root` it sets --w and --h, a hundredth of its width and of its height, and the class "narrow" on a phone.
   Container queries would do that, but Safari has them only from version 16.
*/
Felt.table = (() => {
  const { card, element, label, say } = Felt;
  const { PASS, coloured, nameOf, sideOf, playerOf, bidderOf, declared } = Felt.shared;
  const SEATS = [0, 1, 2, 3];
  const PLACES = ["south", "east", "north", "west"];
  const [QUEEN, KING] = [5, 6];
  const NARROW_PX = 640;

  const isSecondRound = (scene) => scene.turned !== null && scene.trump === null && scene.bids.length >= 4;

  /** A seat's last bid. A pass is cleared when the next round begins, or the seat is to speak again. */
  function lastBid(scene, seat) {
    const step = scene.bids.findLastIndex((_, each) => bidderOf(scene, each) === seat);
    if (step < 0) return [];
    if (scene.bids[step] !== PASS) return [label(scene.bids[step], scene.game)];
    if (scene.trump !== null || seat === scene.toAct) return [];
    return isSecondRound(scene) ? (step < 4 ? [] : [say("passAgain")]) : [say("pass")];
  }

  /** What a seat has just said: its last bid, or whatever went with its card. */
  function speech(scene, seat, gathered) {
    if (!scene.tricks.length) return lastBid(scene, seat);
    const trick = scene.tricks.at(-1);
    const played = gathered ? undefined : trick.cards[(seat - trick.leader + 4) % 4];
    const own = scene.declarations.find((each) => each.seat === seat);
    const said = own && scene.tricks.length <= (own.points ? 2 : 1) ? [element("span", "declared", declared(own))] : [];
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
      if (turn === 0) node.classList.add("led");
      node.classList.toggle("winning", trick.cards.length === 4 && seat === trick.winner);
      return node;
    });
  }

  function middleNode(scene, options) {
    if (scene.trump === null) {
      const round = isSecondRound(scene) && element("b", "second-round", say("round", true));
      return element("div", "middle", round, scene.turned !== null && card(scene.turned));
    }
    const trick = !options.gathered && scene.tricks.at(-1);
    const cards = trick ? trickCards(trick, options, (id, seat) => openCard(id, seat, "trick", options)) : [];
    if (cards.length) cards[0].dataset.tag = say("led");
    return element("div", "middle", cards);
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
    const waiting = turned === null ? say("noBid") : say("round", isSecondRound(scene));
    return element(
      "div",
      "contract",
      strain !== null &&
        !isSecondRound(scene) &&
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

  /** Each card slides from where it was. One that was hidden comes from its player's seat. */
  function slide(felt, before) {
    for (const node of felt.querySelectorAll("[data-card]")) {
      const place = PLACES.find((name) => node.classList.contains(`from-${name}`));
      const [was, box] = [before.get(node.dataset.card), node.getBoundingClientRect()];
      const from = was ?? felt.querySelector(place ? `.${place}` : ".middle").getBoundingClientRect();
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

  function measure(root) {
    const { clientWidth, clientHeight } = root;
    root.style.setProperty("--w", `${clientWidth / 100}px`);
    root.style.setProperty("--h", `${clientHeight / 100}px`);
    root.classList.toggle("narrow", clientWidth <= NARROW_PX);
  }

  function table(root) {
    const felt = element("div", "felt");
    root.append(felt);
    new ResizeObserver(() => requestAnimationFrame(() => measure(root))).observe(root);
    return (scene, given = {}) => {
      measure(root);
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

  return table;
})();
