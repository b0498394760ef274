"use strict";
/* The bidding box. A take needs one tap. Where bids have values, a value and a strain are chosen, then confirmed. */
function biddingBox(root, play) {
  const { element, say, label } = Felt;
  const PASS = 32;
  let [frame, hinted, level, strain] = [null, null, 0, null];

  const everyBid = () => Felt.bidsOf(frame.scene.game);
  const legalBids = () => everyBid().filter(({ action }) => frame.legal.includes(action));
  const namesStrain = (bid) => bid.strain !== null;
  const bids = () => legalBids().filter(namesStrain);
  const doubles = () => legalBids().filter((bid) => !namesStrain(bid));
  const hasValues = () => everyBid().some((bid) => bid.hasValue);
  const levels = () => [...new Set(everyBid().flatMap((bid) => (namesStrain(bid) ? [bid.label] : [])))];
  const levelOf = (bid) => levels().indexOf(bid.label);
  const chosen = () => bids().find((bid) => levelOf(bid) === level && bid.strain === strain)?.action;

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

  function auctionRows(pass) {
    const values = levels().map((words, each) => {
      const node = choice(`level-${each}`, each === level, () => (level = each), say("levels")[words] ?? words);
      node.disabled = !bids().some((bid) => bid.label === words);
      return node;
    });
    const strains = [...new Set(bids().map((bid) => bid.strain))].map((each) =>
      choice(`strain-${each}`, each === strain, () => (strain = each), strainSign(each)),
    );
    const calls = doubles().map(({ action }) =>
      callButton("double", action, ["double"], label(action, frame.scene.game)),
    );
    if (!strains.length) return [element("div", "calls", pass, calls)];
    const confirm = callButton(
      "bid",
      chosen() ?? "",
      ["main"],
      say("bidButton"),
      strain !== null && [" ", label(chosen(), frame.scene.game)],
    );
    confirm.disabled = strain === null;
    return [
      element("div", "levels", values),
      element("div", "strains", strains),
      element("div", "calls", pass, calls, confirm),
    ];
  }

  function draw() {
    root.hidden = frame === null;
    if (!frame) return root.replaceChildren();
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.name;
    const pass = callButton("pass", PASS, [], say("passButton"));
    const take = (bid) =>
      callButton(
        `take-${bid.action}`,
        bid.action,
        ["take"],
        bids().length === 1 && `${say("takeButton")} `,
        strainSign(bid.strain),
      );
    root.replaceChildren(...(hasValues() ? auctionRows(pass) : [element("div", "calls", pass, bids().map(take))]));
    if (focused) focus(focused);
  }

  const focus = (name) => root.querySelector(`[data-name="${name}"]`)?.focus();

  /** `shown` is a frame in which the person is to bid, or null. */
  function show(shown, hint) {
    const isNew = shown !== frame;
    const isNewHint = hint !== hinted;
    [frame, hinted] = [shown, hint];
    if (frame && isNew) [level, strain] = [bids().length ? levelOf(bids()[0]) : 0, null];
    const advised = frame && isNewHint && bids().find(({ action }) => action === hint);
    if (advised) [level, strain] = [levelOf(advised), advised.strain];
    draw();
  }

  function nameStrain(which) {
    const named = frame && bids().find((bid) => bid.strain === which);
    if (!named) return;
    if (!hasValues()) return play(named.action);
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
    double: () => frame && doubles().length > 0 && play(doubles()[0].action),
  };
}
