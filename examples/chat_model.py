"""Seat a small open chat model from Hugging Face, and score it against basic.

pip install torch "transformers>=5.27"
python examples/chat_model.py --decks 8
"""

import argparse
import copy

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import belote_agents


class LikeliestMove:
    """A function from a prompt to the legal reply that the model is likeliest to write.

    A small model seldom keeps to the legal moves when it writes freely, and its score would then only count forfeits.
    """

    def __init__(self, tokenizer, model):
        self.tokenizer, self.model = tokenizer, model
        self.opening, self.after_opening = [], None

    def __call__(self, prompt):
        moves = prompt.rpartition("Legal moves: ")[2].partition(".")[0].split(", ")
        likelihoods = self.log_likelihoods(prompt, moves)
        return f"Move: {moves[likelihoods.index(max(likelihoods))]}"

    @torch.inference_mode()
    def log_likelihoods(self, prompt, moves):
        messages = [{"role": "user", "content": prompt}]
        text = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False) + "Move:"
        tokens = self.encode(text)
        # Every prompt opens with the same rules, so the model reads them once. The last token may join what follows.
        opening = self.encode(text[: text.index(prompt[:100]) + prompt.index("\n\n")])[:-1]
        if opening != self.opening:
            self.opening, (_, self.after_opening) = opening, self.read(opening, DynamicCache(config=self.model.config))
        _, after_prompt = self.read(tokens[len(opening) : -1], self.after_opening)
        likelihoods = []
        for move in moves:
            reply = self.encode(f"{text} {move}")[len(tokens) :]
            chances, _ = self.read([tokens[-1], *reply[:-1]], after_prompt, keep=len(reply))
            likelihoods.append(chances[range(len(reply)), reply].sum().item())
        return likelihoods

    def encode(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def read(self, tokens, cache, keep=1):
        """The log-probabilities of what follows each of the last `keep` tokens, and the cache after them all.

        The cache is copied, since that of a hybrid model cannot be wound back.
        """
        cache = copy.deepcopy(cache)
        logits = self.model(torch.tensor([tokens]), cache=cache, logits_to_keep=keep).logits
        return logits[0].log_softmax(-1), cache


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on the hub, or a folder")
    parser.add_argument("--decks", type=int, default=8)
    parser.add_argument("--seed", type=int, default=2026)
    args = parser.parse_args()
    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
    agent = belote_agents.from_text(LikeliestMove(AutoTokenizer.from_pretrained(args.model), model), name=args.model)
    print(belote_agents.head_to_head(agent, "basic-v1", deals=args.decks, seed=args.seed, remove_luck=True))


if __name__ == "__main__":
    main()
