"""Seat a small open chat model from Hugging Face, and score it against basic.

pip install torch "transformers>=5.27"
python examples/chat_model.py --decks 16
"""

import argparse

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import belote_agents


class Chat:
    """A function from a prompt to the model's likeliest reply."""

    def __init__(self, name, longest_reply):
        self.tokenizer, self.longest_reply = AutoTokenizer.from_pretrained(name), longest_reply
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.cache, self.cached = DynamicCache(), []

    def __call__(self, prompt):
        messages = [{"role": "user", "content": prompt}]
        text = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        # Starting the reply for the model keeps a small one from wandering off.
        inputs = self.tokenizer(f"{text}Move:", add_special_tokens=False, return_tensors="pt")
        tokens = inputs["input_ids"][0].tolist()
        # Every prompt opens with the same rules, so the model need not read them again. It sees only this prompt.
        shared = 0
        while shared < min(len(tokens) - 1, len(self.cached)) and tokens[shared] == self.cached[shared]:
            shared += 1
        if self.cached:
            self.cache.crop(shared - self.cache.get_seq_length())
        output = self.model.generate(**inputs, cache=self.cache, max_new_tokens=self.longest_reply, do_sample=False)
        self.cached = tokens
        return "Move:" + self.tokenizer.decode(output[0, len(tokens) :], skip_special_tokens=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on the hub, or a folder")
    parser.add_argument("--decks", type=int, default=16)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--longest-reply", type=int, default=3, help="in tokens")
    args = parser.parse_args()
    agent = belote_agents.from_text(Chat(args.model, args.longest_reply), name=args.model)
    print(belote_agents.head_to_head(agent, "basic-v1", deals=args.decks, seed=args.seed, remove_luck=True))


if __name__ == "__main__":
    main()
