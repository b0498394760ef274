"use strict";
/* Felt.card(id)   One card, or its back for null. Its width is the CSS variable --card, and its face is 100 by 145. */
Felt.card = (() => {
  const { element, say, text } = Felt;
  const [JACK, QUEEN, KING, ACE] = [4, 5, 6, 7];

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

  return card;
})();
