"use strict";
/* The replay's own words. Those for cards, bids and scores are in felt.js. Only a review from the table can be in
   French, so what only a replay of records shows has no French.

   In a reason, `own` and `other` name the side that chose and its opponents, and `a` and `b` are the two choices. */
Felt.addWords({
  en: {
    reviewOf: (deal) => `Review of deal ${deal}`,
    back: "Previous action",
    forward: "Next action",
    position: "Position in the deal",
    handsShown: "Hands shown",
    handModes: { all: "All hands", mover: "Seat to act", none: "No hands" },
    only: (name) => `${name} only`,
    replayKeys: [
      ["← →", "action"],
      [", .", "trick"],
      ["P N", "deal"],
      ["Home End", ""],
      ["H", "hands"],
      ["M", "next mistake"],
      ["U", "next unlucky choice"],
    ],
    tricks: "Tricks",
    trick: (number) => `trick\u00a0${number}`,
    ending: (result, first, second) => `${result}: ${first} to ${second}`,

    toAct: (name, isYou) => (isYou ? "Your turn" : `${name} to act`),
    chooses: (name, isYou, isBid) => `${name} ${isBid ? "bid" : "play"}${isYou ? "" : "s"}${isBid ? ":" : ""} `,
    chose: (name, _isYou, isBid) => `${name} ${isBid ? "bid:" : "played"} `,
    verdicts: { sound: "Sound", unlucky: "Unlucky", unclear: "Unclear", doubtful: "Doubtful", mistake: "Mistake" },
    forced: "There was no other choice.",
    quoted: (bid) => `“${bid}”`,
    camps: ["your side", "the other side"],

    better: (b) => `Better was ${b}.`,
    seemsBetter: (b) => `${b} seems better, but that is not certain.`,
    contractReason: (b, inB, a, inA, of) =>
      `With ${b} the contract is made in ${inB} deal${inB === 1 ? "" : "s"} of ${of}, and with ${a} in ${inA}.`,
    capotReason: (side, b, inB, a, inA, of) =>
      `With ${b}, ${side} wins all eight tricks in ${inB} deal${inB === 1 ? "" : "s"} of ${of}, and with ${a} in ${inA}.`,
    pointsReason: (own, b, inB, a, inA) =>
      `Over the whole deal, ${own} takes ${inB} card points on average with ${b}, and ${inA} with ${a}.`,
    trickReason: (side, b, inB, a, inA) =>
      `In this trick, ${side} takes ${inB} point${inB === 1 ? "" : "s"} on average with ${b}, and ${inA} with ${a}.`,
    bidReason: (bid, endings) => `With ${bid}, ${endings.join(", and ")}.`,
    inDeals: (what, count) => `${what} in ${count} deal${count === 1 ? "" : "s"} of 10`,
    makes: (side) => `${side} makes its contract`,
    fails: (side) => `${side} fails in its contract`,
    ties: "there is a litige",
    allPass: "everyone passes",
    stakes: "A coinche multiplies the stakes, whoever wins.",
    givesUp: (a, amount) => `On average, ${a} gives up ${amount} points.`,
    unsettled: (b, amount, most) =>
      `The deals that were tried do not settle it. ${b} gains ${amount} points on average, so the loss may be ` +
      `nothing, or as much as ${most}.`,
    losesLittle: (most) => `No other choice that was tried can gain more than ${most} point${most === 1 ? "" : "s"} on average.`,
    losesNothing: "On average, it beats every other choice that was tried.",

    lucky: (b, isYou) => `${isYou ? "You were" : "The player was"} lucky: as the cards really lay, ${b} would have done no better.`,
    badLuck: (b, cost) => `That was bad luck: as the cards really lay, ${b} would have gained ${cost} points.`,
    inHindsight: (b, cost) => `As the cards really lay, ${b} would have gained ${cost} point${cost === 1 ? "" : "s"}.`,
    bestInHindsight: "As the cards really lay, nothing would have done better.",

    onAverage: "On average",
    contractMade: "Contract made",
    scoreOf: (side) => `Score: ${side}`,
    margin: "Difference",
    choice: "Choice",
    openCost: "Open-card cost",
    inCardPoints: "In card points",

    mistakes: "Mistakes",
    unluckyChoices: "Sound, but unlucky",
    whose: "Whose choices to list",
    everyone: "Everyone",
    cost: "Cost",
    open: "Open",
    noMistake: "No mistake was found.",
    noBadLuck: "No sound choice cost much.",
    onlySoFar: "While hands are hidden, only the shown seat's mistakes so far in this deal are listed.",
    method:
      "Each choice is tried in many deals that its player could not tell from the real one. Its cost is the score " +
      "that it gives up in them on average. It is a mistake only if that is clear of the noise, and doubtful if it " +
      "only seems so. It is sound if it is shown to give up little, and otherwise unclear. Its cost with open cards " +
      "is what it gives up in the real deal, if everyone then plays perfectly. Both costs count the side's score " +
      "minus the other's.",
  },
  fr: {
    reviewOf: (deal) => `Analyse de la donne ${deal}`,
    back: "Coup précédent",
    forward: "Coup suivant",
    position: "Position dans la donne",
    handsShown: "Mains visibles",
    handModes: { all: "Toutes les mains", mover: "Joueur actif", none: "Aucune main" },
    only: (name) => `${name} seulement`,
    replayKeys: [
      ["← →", "coup"],
      [", .", "pli"],
      ["Début Fin", ""],
      ["H", "mains"],
      ["M", "erreur suivante"],
      ["U", "malchance suivante"],
    ],
    tricks: "Plis",
    trick: (number) => `pli\u00a0${number}`,
    ending: (result, first, second) => `${result}\u00a0: ${first} à ${second}`,

    toAct: (name, isYou) => (isYou ? "C’est à vous" : `C’est à ${name}`),
    chooses: (name, isYou, isBid) => `${name} ${isBid ? (isYou ? "dites\u00a0:" : "dit\u00a0:") : isYou ? "jouez" : "joue"} `,
    chose: (name, isYou, isBid) => `${name} ${isYou ? "avez" : "a"} ${isBid ? "dit\u00a0:" : "joué"} `,
    verdicts: { sound: "Bon choix", unlucky: "Malchance", unclear: "Incertain", doubtful: "Douteux", mistake: "Erreur" },
    forced: "Il n’y avait pas d’autre choix.",
    quoted: (bid) => `«\u00a0${bid}\u00a0»`,
    camps: ["votre camp", "le camp adverse"],

    better: (b) => `Mieux valait ${b}.`,
    seemsBetter: (b) => `${b} semble préférable, sans que ce soit certain.`,
    contractReason: (b, inB, a, inA, of) => `Avec ${b}, le contrat est réussi ${inB}\u00a0fois sur ${of}, et avec ${a}, ${inA}\u00a0fois.`,
    capotReason: (side, b, inB, a, inA, of) =>
      `Avec ${b}, ${side} fait les huit plis ${inB}\u00a0fois sur ${of}, et avec ${a}, ${inA}\u00a0fois.`,
    pointsReason: (own, b, inB, a, inA) =>
      `Sur toute la donne, ${own} fait en moyenne ${inB} points de plis avec ${b}, contre ${inA} avec ${a}.`,
    trickReason: (side, b, inB, a, inA) =>
      `Dans ce pli, ${side} ramasse en moyenne ${inB} point${inB < 2 ? "" : "s"} avec ${b}, contre ${inA} avec ${a}.`,
    bidReason: (bid, endings) => `Avec ${bid}, ${endings.join(", et ")}.`,
    inDeals: (what, count) => `${what} ${count}\u00a0fois sur 10`,
    makes: (side) => `${side} réussit son contrat`,
    fails: (side) => `${side} chute`,
    ties: "il y a litige",
    allPass: "tout le monde passe",
    stakes: "Une coinche multiplie l’enjeu, quel que soit le gagnant.",
    givesUp: (a, amount) => `En moyenne, ${a} coûte ${amount} points.`,
    unsettled: (b, amount, most) =>
      `Les donnes essayées ne permettent pas de trancher. ${b} gagne en moyenne ${amount} points\u00a0: la perte peut ` +
      `être nulle, ou aller jusqu’à ${most}.`,
    losesLittle: (most) => `Aucun autre choix essayé ne peut gagner plus de ${most} point${most < 2 ? "" : "s"} en moyenne.`,
    losesNothing: "En moyenne, ce choix fait mieux que tous les autres choix essayés.",

    lucky: (b, isYou) =>
      `${isYou ? "Vous avez" : "Ce joueur a"} eu de la chance\u00a0: avec les vraies mains, ${b} n’aurait pas fait mieux.`,
    badLuck: (b, cost) => `Pas de chance\u00a0: avec les vraies mains, ${b} aurait rapporté ${cost} points de plus.`,
    inHindsight: (b, cost) => `Avec les vraies mains, ${b} aurait rapporté ${cost} point${cost < 2 ? "" : "s"} de plus.`,
    bestInHindsight: "Avec les vraies mains, rien n’aurait fait mieux.",

    onAverage: "En moyenne",
    contractMade: "Contrat réussi",
    scoreOf: (side) => `Marque\u00a0: ${side}`,
    margin: "Écart",
    choice: "Choix",
    openCost: "Coût à jeu ouvert",
    inCardPoints: "En points de plis",

    mistakes: "Erreurs",
    unluckyChoices: "Bien joué, mais malchanceux",
    whose: "Joueur dont les choix sont listés",
    everyone: "Tout le monde",
    cost: "Coût",
    open: "Ouvert",
    noMistake: "Aucune erreur n’a été trouvée.",
    noBadLuck: "Aucun bon choix n’a coûté cher.",
    onlySoFar: "Tant que des mains sont cachées, seules les erreurs déjà faites par le joueur visible sont listées.",
    method:
      "Chaque choix est essayé dans de nombreuses donnes que le joueur ne pouvait pas distinguer de la vraie. Son coût " +
      "est ce qu’il y perd en moyenne. C’est une erreur si la perte est certaine, et un choix douteux si elle n’est que " +
      "probable. C’est un bon choix s’il est établi qu’il perd peu\u00a0; sinon, il est incertain. Le coût à jeu ouvert est " +
      "ce qu’il perd avec les vraies mains, si chacun joue ensuite parfaitement. Les deux coûts portent sur l’écart " +
      "entre les marques des deux camps.",
  },
});
