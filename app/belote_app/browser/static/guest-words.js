"use strict";
/* The words of a study's front page. `rules` has the fields of `Rules`. A false entry in a list is left out. */
Felt.addWords({
  en: {
    guest: {
      otherLanguage: "Français",
      headings: {
        task: "Your task",
        recorded: "What is recorded",
        cards: "The cards, from strongest to weakest, and their points",
        bidding: "Bidding",
        play: "Playing",
        declarations: "Declarations",
        scoring: "Scoring",
      },
      task: (decks) => [
        `You will play ${decks} ${decks > 1 ? "deals" : "deal"} of Belote, a card game. Your partner and your two ` +
          "opponents are computer players, and each of them sees only its own cards.",
        "In every deal, try to outscore the other side by as many points as you can. Each deal stands " +
          "alone: there is no match to win.",
        "There is no time limit. Every move is saved, so you can stop, and come back with the same link. Please play " +
          "without help, and do not tell anyone else in the study about your cards.",
      ],
      recorded: [
        "Your bids, the cards that you play, and how long you think about each are kept under the label that the " +
          "researcher gave your link. Nothing is timed before you press Start, or while the game is hidden or its help is open.",
        "The game keeps nothing about your device or your connection, and sets no cookie.",
      ],
      rulesOf: { classic: "The rules: classic Belote", contree: "The rules: contrée" },
      outline:
        "Four players form two sides, and your partner, North, sits opposite you. There are 32 cards, and turns go " +
        "anticlockwise. Bidding decides which suit is trumps, and which side, the takers, has a contract to make. " +
        "The other side defends. Everyone then plays eight cards, one to each trick.",
      rankings: { trumps: "Trumps", plain: "The other suits", noTrump: "In no-trump", allTrump: "In all-trump" },
      taking: [
        "Everyone gets five cards, and one more is turned face up. In turn, each player passes, or takes with that " +
          "card's suit as trumps. If all four pass, each may take with another suit. If all pass again, nobody scores.",
        "The taker picks up the turned card, and the hands are filled to eight. The takers' contract is to win more " +
          "points than the defenders.",
      ],
      auction: (rules) => [
        "Everyone gets eight cards. In turn, each player passes or bids. A bid names trumps, and the points that " +
          "the side promises to win: from 80 to 160, or capot, which is all eight tricks. It must be higher than the last.",
        rules.no_trump &&
          "You may also bid no-trump (NT) or all-trump (AT). In both, only a card of the suit that was led can win a " +
            "trick. In all-trump you must beat the best card if you can, even your partner's.",
        "On their turn, an opponent may coinche the last bid, which raises the stakes and allows no higher bid. The " +
          "bidder's side may then surcoinche, which raises them again. After that, or after three passes, the last " +
          "bid is the contract. If all four pass at the start, nobody scores.",
      ],
      trick:
        "The strongest trump wins a trick or, if there is none, the strongest card of the suit that was led. Its " +
        "winner leads to the next. Cards that you may not play are dimmed.",
      obligations: (rules) => [
        "Follow the suit that was led if you can.",
        "If you cannot, and an opponent is winning the trick, play a trump if you have one.",
        "A trump must beat those already in the trick, if you have one that does.",
        rules.must_undertrump
          ? "If an opponent has trumped higher than you can, you must still trump when you cannot follow suit."
          : "If an opponent has trumped higher than you can, you may play any card when you cannot follow suit.",
        rules.overtrump_partner
          ? "If you cannot follow suit and your partner is winning, you need not trump. If you do, go higher if you can."
          : "If you cannot follow suit and your partner is winning, you may play any card, even a lower trump.",
      ],
      declarations: [
        "A run in one suit, in the order 7 8 9 10 J Q K A, is worth 20 for three cards, 50 for four and 100 for five. " +
          "Four jacks are worth 200, four nines 150, and four aces, tens, kings or queens 100.",
        "They are announced for you. Only the side with the best one shows and scores its own, which count like the " +
          "points of its tricks. They go to the defenders if the contract fails, and to any side that wins every trick.",
      ],
      points: (rules) => [
        "A side wins the points of the cards in its tricks, and 10 for the last trick, so a deal has 162. Winning all " +
          "eight tricks, a capot, makes 252.",
        "The king and queen of trumps in one hand are the Belote, which is worth 20. " +
          (rules.belote_called ? "It is announced when the first of the two is played." : "It is not announced.") +
          (rules.no_trump ? " No-trump has none, and all-trump has one in each suit." : ""),
      ],
      classicScore: (rules) => [
        `If the takers have more points than the defenders, ${rules.belote_counts ? "with" : "not counting"} the ` +
          "Belote, each side scores its own. If they have fewer, they fail, and the defenders score the whole deal. " +
          (rules.belote_on_failure === "holder"
            ? "The Belote stays with the side that held it."
            : "The defenders then score the Belote too, whoever held it."),
        {
          takers: "If the sides are level, the takers make their contract.",
          defenders: "If the sides are level, the takers fail.",
          litige:
            "If the sides are level, it is a litige: the defenders score their points, and the takers only their " +
            "Belote, if they have it. Nothing is carried over to the next deal.",
        }[rules.tie],
      ],
      contreeScore: (rules) => [
        "The takers make their contract if their points, with the Belote, reach their bid. A bid of capot is worth 250.",
        {
          ffb:
            "Each side then scores its points, rounded to tens, and the takers add the bid. If the contract fails or " +
            "was coinched, only the winning side scores: 160 plus the bid, or 500 for a bid of capot. A coinche " +
            "doubles that, and a surcoinche makes it four times as much. The winners add the Belote, whoever held it.",
          bids:
            "They then score the bid, and nothing else. If they fail, the defenders score it. A coinche doubles it, " +
            "and a surcoinche makes it four times as much.",
          colver:
            "Each side then scores its points, and the takers add the bid. If the contract fails or was coinched, " +
            "only the winning side scores: 162, or 252 if the takers won every trick, plus the bid. The bid counts " +
            "twice after a coinche, and three times after a surcoinche. The winners add the Belote, whoever held it.",
        }[rules.scoring],
      ],
      start: "Start",
      goOn: "Continue",
      back: "Welcome back",
      progress: (played, decks) => `Deals that you have finished: ${played} of ${decks}.`,
      thanks: "Thank you!",
      finished: "You have played every deal, and they are all saved.",
      code: "If you were asked for a completion code, here it is:",
      leave: "Finish the study",
      mayClose: "You may close this page. Your link will bring you back to it.",
      reviews: "See your scores, and review your deals",
      offline: "The study is not answering. Trying again…",
    },
  },
  fr: {
    guest: {
      otherLanguage: "English",
      headings: {
        task: "Votre tâche",
        recorded: "Ce qui est enregistré",
        cards: "Les cartes, de la plus forte à la plus faible, et leurs points",
        bidding: "Les enchères",
        play: "Le jeu de la carte",
        declarations: "Les annonces",
        scoring: "La marque",
      },
      task: (decks) => [
        `Vous allez jouer ${decks} ${decks > 1 ? "donnes" : "donne"} de belote. Votre partenaire et vos deux ` +
          "adversaires sont des programmes, et chacun d’eux ne voit que ses propres cartes.",
        "À chaque donne, essayez de devancer l’autre camp du plus grand nombre de points possible. Chaque donne compte " +
          "pour elle-même\u00a0: il n’y a pas de partie à gagner.",
        "Le temps n’est pas limité. Chaque coup est enregistré\u00a0: vous pouvez vous arrêter, et revenir par le même " +
          "lien. Merci de jouer sans aide, et de ne pas parler de vos cartes aux autres participants.",
      ],
      recorded: [
        "Vos enchères, les cartes que vous jouez et votre temps de réflexion sont conservés sous l’identifiant que le " +
          "responsable de l’étude a donné à votre lien. Rien n’est chronométré avant que vous appuyiez sur Commencer, " +
          "ni quand le jeu est masqué ou que l’aide est ouverte.",
        "Le jeu ne recueille rien au sujet de votre appareil ni de votre connexion, et ne dépose aucun cookie.",
      ],
      rulesOf: { classic: "Les règles\u00a0: belote classique", contree: "Les règles\u00a0: belote contrée" },
      outline:
        "Quatre joueurs forment deux camps, et votre partenaire, Nord, est en face de vous. On joue avec 32 cartes, " +
        "dans le sens inverse des aiguilles d’une montre. Les enchères désignent l’atout, et le camp des preneurs, qui " +
        "a un contrat à remplir. L’autre camp défend. Chacun joue ensuite huit cartes, une par pli.",
      rankings: { trumps: "À l’atout", plain: "Aux autres couleurs", noTrump: "À sans atout", allTrump: "À tout atout" },
      taking: [
        "Chacun reçoit cinq cartes, et une autre est retournée. À son tour, chacun passe, ou prend à la couleur de " +
          "cette carte, qui devient l’atout. Si tous passent, chacun peut prendre à une autre couleur. Si tous passent " +
          "encore, personne ne marque.",
        "Le preneur ramasse la carte retournée, et les mains sont complétées à huit cartes. Le contrat des preneurs est " +
          "de faire plus de points que la défense.",
      ],
      auction: (rules) => [
        "Chacun reçoit huit cartes. À son tour, chacun passe ou enchérit. Une enchère nomme l’atout, et les points que " +
          "le camp s’engage à faire\u00a0: de 80 à 160, ou capot, c’est-à-dire les huit plis. Elle doit dépasser la précédente.",
        rules.no_trump &&
          "On peut aussi demander sans atout (SA) ou tout atout (TA). Seule une carte de la couleur demandée peut alors " +
            "faire le pli. À tout atout, il faut monter si on le peut, même sur son partenaire.",
        "À son tour, un adversaire peut coincher la dernière enchère, ce qui augmente l’enjeu et interdit de surenchérir. " +
          "Le camp coinché peut surcoincher, ce qui l’augmente encore. Après cela, ou après trois passes, la dernière " +
          "enchère devient le contrat. Si tous passent d’emblée, personne ne marque.",
      ],
      trick:
        "Le pli revient à l’atout le plus fort ou, à défaut, à la plus forte carte de la couleur demandée. Celui qui " +
        "le fait entame le suivant. Les cartes que vous ne pouvez pas jouer sont grisées.",
      obligations: (rules) => [
        "Il faut fournir la couleur demandée si on le peut.",
        "Sinon, si un adversaire est maître, il faut couper si l’on a de l’atout.",
        "À l’atout, il faut monter si on le peut.",
        rules.must_undertrump
          ? "Si un adversaire a coupé et que l’on ne peut ni fournir ni surcouper, il faut sous-couper."
          : "Si un adversaire a coupé et que l’on ne peut ni fournir ni surcouper, on joue la carte que l’on veut.",
        rules.overtrump_partner
          ? "Si l’on ne peut pas fournir et que le partenaire est maître, couper est facultatif. Si l’on coupe, il faut " +
            "monter si on le peut."
          : "Si l’on ne peut pas fournir et que le partenaire est maître, on joue ce que l’on veut, même un atout plus faible.",
      ],
      declarations: [
        "Une suite dans une couleur, dans l’ordre 7 8 9 10 V D R A, vaut 20 pour trois cartes, 50 pour quatre et 100 pour " +
          "cinq. Le carré de valets vaut 200, celui de neuf 150, et ceux d’as, de dix, de rois ou de dames 100.",
        "Elles sont annoncées pour vous. Seul le camp qui a la meilleure montre et marque les siennes, qui comptent comme " +
          "les points de ses plis. Elles vont à la défense si le contrat chute, et au camp qui fait tous les plis.",
      ],
      points: (rules) => [
        "Chaque camp fait les points des cartes de ses plis, et 10 pour le dernier pli, soit 162 par donne. Faire les " +
          "huit plis, un capot, en vaut 252.",
        "Le roi et la dame d’atout dans une même main forment la belote, qui vaut 20. " +
          (rules.belote_called ? "Elle est annoncée quand la première des deux cartes est jouée." : "Elle n’est pas annoncée.") +
          (rules.no_trump ? " Il n’y en a pas à sans atout, et il y en a une par couleur à tout atout." : ""),
      ],
      classicScore: (rules) => [
        `Si les preneurs font plus de points que la défense, ${rules.belote_counts ? "belote comprise" : "sans compter la belote"}, ` +
          "chaque camp marque les siens. S’ils en font moins, ils chutent, et la défense marque toute la donne. " +
          (rules.belote_on_failure === "holder"
            ? "La belote reste au camp qui l’avait."
            : "La défense marque alors aussi la belote, quel que soit le camp qui l’avait."),
        {
          takers: "En cas d’égalité, le contrat est réussi.",
          defenders: "En cas d’égalité, les preneurs chutent.",
          litige:
            "En cas d’égalité, il y a litige\u00a0: la défense marque ses points, et les preneurs seulement leur belote, " +
            "s’ils l’ont. Rien n’est reporté sur la donne suivante.",
        }[rules.tie],
      ],
      contreeScore: (rules) => [
        "Le contrat est réussi si les points des preneurs, belote comprise, atteignent leur enchère. Un capot demandé vaut 250.",
        {
          ffb:
            "Chaque camp marque alors ses points, arrondis à la dizaine, et les preneurs y ajoutent l’enchère. Si le " +
            "contrat chute ou a été coinché, seul le camp gagnant marque\u00a0: 160 plus l’enchère, ou 500 pour un capot " +
            "demandé. La coinche double ce total, et la surcoinche le quadruple. Les gagnants y ajoutent la belote, " +
            "quel que soit le camp qui l’avait.",
          bids:
            "Ils marquent alors l’enchère, et rien d’autre. S’ils chutent, c’est la défense qui la marque. La coinche " +
            "la double, et la surcoinche la quadruple.",
          colver:
            "Chaque camp marque alors ses points, et les preneurs y ajoutent l’enchère. Si le contrat chute ou a été " +
            "coinché, seul le camp gagnant marque\u00a0: 162, ou 252 si les preneurs ont fait tous les plis, plus " +
            "l’enchère. Celle-ci compte deux fois après une coinche, et trois fois après une surcoinche. Les gagnants " +
            "y ajoutent la belote, quel que soit le camp qui l’avait.",
        }[rules.scoring],
      ],
      start: "Commencer",
      goOn: "Continuer",
      back: "Vous revoilà",
      progress: (played, decks) => `Donnes terminées\u00a0: ${played} sur ${decks}.`,
      thanks: "Merci\u00a0!",
      finished: "Vous avez joué toutes les donnes, et elles sont enregistrées.",
      code: "Si l’on vous a demandé un code de fin d’étude, le voici\u00a0:",
      leave: "Terminer l’étude",
      mayClose: "Vous pouvez fermer cette page. Votre lien vous y ramènera.",
      reviews: "Voir votre marque, et analyser vos donnes",
      offline: "L’étude ne répond pas. Nouvel essai…",
    },
  },
});
