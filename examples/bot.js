// A Belote bot for Node.js. The protocol is described in docs/outside-bots.md.
//
//   belote-env check-bot "cmd:node examples/bot.js"
//   belote-env arena "cmd:node examples/bot.js" basic --deals 200

const readline = require("node:readline");

const TRUMP_POINTS = { J: 20, 9: 14, A: 11, T: 10, K: 4, Q: 3 };
const PLAIN_POINTS = { A: 11, T: 10, K: 4, Q: 3, J: 2 };
const POINTS_TO_TAKE = 50;

function points([rank, suit], trump) {
  return (suit === trump ? TRUMP_POINTS : PLAIN_POINTS)[rank] ?? 0;
}

// Each request for a move brings a seed. Draw from that, never from Math.random, and a contest repeats exactly.
function pick(choices, seed) {
  return choices[seed % choices.length];
}

// Take in the suit that makes the hand, with the turned card, worth most. In contrée, which turns none, pass.
function bid({ hand, turned, legal }) {
  if (turned === null) return "pass";
  const worth = (trump) => [...hand, turned].reduce((sum, card) => sum + points(card, trump), 0);
  const [best] = legal.filter((action) => action !== "pass").sort((a, b) => worth(b) - worth(a));
  return worth(best) >= POINTS_TO_TAKE ? best : "pass";
}

// Lead high, feed a partner who is winning, and otherwise give up as little as possible. Equals are picked at random.
function play({ seat, legal, trick, tricks, trump, seed }) {
  const worths = legal.map((card) => points(card, trump));
  const playHigh = trick.length === 0 || tricks.at(-1).winner % 2 === seat % 2;
  const wanted = playHigh ? Math.max(...worths) : Math.min(...worths);
  return pick(legal.filter((card) => points(card, trump) === wanted), seed);
}

function send(reply) {
  console.log(JSON.stringify(reply));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    send({ version: 1 });
  } else if (message.type === "act") {
    send({ id: message.id, action: message.phase === "bidding" ? bid(message) : play(message) });
  }
});
