"use strict";
/* The choice of a new match's game and target, from those that the server offers.
   whyWaiting() names the words for a start that is slow. */
function newMatchBox(dialog, whyWaiting) {
  const { element, say } = Felt;
  const [games, target, note, start] = ["games", "target", "new-match-note", "start"].map((id) =>
    document.getElementById(id),
  );

  function gameChoice(name, isChosen) {
    const radio = Object.assign(element("input"), { type: "radio", name: "game", value: name, checked: isChosen });
    return element("label", "", radio, say("games")[name] ?? say("rulesName", name));
  }

  function tell(words, isFault = false) {
    Object.assign(note, { textContent: words ? say(words) : "", className: isFault ? "fault" : "" });
  }

  async function begin(match) {
    const game = games.querySelector(":checked").value;
    start.disabled = true;
    tell("dealing");
    const watch = setInterval(() => {
      const words = whyWaiting();
      if (say(words) !== note.textContent) tell(words, words === "offline");
    }, 1000);
    const { ok, status } = await Line.send("next-match", { match, game, target: Number(target.value) });
    clearInterval(watch);
    start.disabled = false;
    // 409 means that the match has already begun, through an earlier try or another tab.
    if (ok || status === 409) dialog.close();
    else tell({ 403: "refused", 422: "cannotPlay" }[status] ?? "notBegun", true);
  }

  return ({ match, offer, over }) => {
    games.replaceChildren(...offer.games.map((name) => gameChoice(name, name === offer.game)));
    target.replaceChildren(...offer.targets.map((points) => new Option(points, points, false, points === offer.target)));
    tell(!over && "leavesMatch");
    start.onclick = () => begin(match);
    dialog.showModal();
  };
}
