"use strict";
/* The bidding box. A classic take needs one tap. In contrée, a value and a strain are chosen, and then confirmed. */
function biddingBox(root, play) {
  const { element, say, label } = Felt;
  const [PASS, FIRST_BID, COINCHE, STRAINS, CAPOT] = [32, 33, 93, 6, 9];
  const levelOf = (bid) => Math.floor((bid - FIRST_BID) / STRAINS);
  const strainOf = (bid) => (bid - FIRST_BID) % STRAINS;
  let [frame, hinted, level, strain] = [null, null, 0, null];

  const bids = () => frame.legal.filter((action) => action > PASS && action < COINCHE);
  const chosen = () => (strain === null ? null : FIRST_BID + STRAINS * level + strain);

  function button(name, classes, onTap, ...children) {
    const node = element("button", classes, ...children);
    node.dataset.name = name;
    node.onclick = onTap;
    return node;
  }

  function callButton(name, action, classes, ...children) {
    const node = button(name, [...classes, action === hinted && "hinted"], (tap) => play(action, tap), ...children);
    node.dataset.action = action;
    return node;
  }

  function choice(name, isChosen, choose, content) {
    const node = button(name, "choice", () => (choose(), draw()), content);
    node.setAttribute("aria-pressed", isChosen);
    return node;
  }

  function strainSign(which) {
    return element(
      "span",
      ["sign", which > 3 && "letters", (which === 1 || which === 2) && "red"],
      say("strains")[which],
    );
  }

  function contreeRows(pass) {
    const levels = Array.from({ length: CAPOT + 1 }, (_, each) => {
      const node = choice(
        `level-${each}`,
        each === level,
        () => (level = each),
        each === CAPOT ? say("capot") : String(80 + 10 * each),
      );
      node.disabled = !bids().some((bid) => levelOf(bid) === each);
      return node;
    });
    const strains = [...new Set(bids().map(strainOf))].map((each) =>
      choice(`strain-${each}`, each === strain, () => (strain = each), strainSign(each)),
    );
    const doubles = frame.legal
      .filter((action) => action >= COINCHE)
      .map((action) => callButton("double", action, ["double"], label(action)));
    if (!strains.length) return [element("div", "calls", pass, doubles)];
    const confirm = callButton(
      "bid",
      chosen() ?? "",
      ["main"],
      say("bidButton"),
      strain !== null && [" ", label(chosen(), "contree")],
    );
    confirm.disabled = strain === null;
    return [
      element("div", "levels", levels),
      element("div", "strains", strains),
      element("div", "calls", pass, doubles, confirm),
    ];
  }

  function draw() {
    root.hidden = frame === null;
    if (!frame) return root.replaceChildren();
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.name;
    const pass = callButton("pass", PASS, [], say("passButton"));
    const take = (bid) =>
      callButton(
        `take-${bid}`,
        bid,
        ["take"],
        bids().length === 1 && `${say("takeButton")} `,
        strainSign(strainOf(bid)),
      );
    root.replaceChildren(
      ...(frame.scene.game === "classic" ? [element("div", "calls", pass, bids().map(take))] : contreeRows(pass)),
    );
    if (focused) focus(focused);
  }

  const focus = (name) => root.querySelector(`[data-name="${name}"]`)?.focus();

  /** `shown` is a frame in which the person is to bid, or null. */
  function show(shown, hint) {
    const isNew = shown !== frame;
    const isNewHint = hint !== hinted;
    [frame, hinted] = [shown, hint];
    if (frame && isNew) [level, strain] = [levelOf(bids()[0] ?? FIRST_BID), null];
    if (frame && isNewHint && bids().includes(hint)) [level, strain] = [levelOf(hint), strainOf(hint)];
    draw();
  }

  function nameStrain(which) {
    if (!frame || !bids().some((bid) => strainOf(bid) === which)) return;
    if (frame.scene.game === "classic") return play(FIRST_BID + which);
    strain = which;
    draw();
    focus("bid");
  }

  function raise(change) {
    if (!frame || !bids().some((bid) => levelOf(bid) === level + change)) return;
    level += change;
    draw();
  }

  return {
    show,
    nameStrain,
    raise,
    pass: () => frame && play(PASS),
    double: () => frame?.legal.at(-1) >= COINCHE && play(frame.legal.at(-1)),
  };
}
