"""Train side 0 against random opponents with TorchRL's PPO loss, on the PettingZoo environment."""

import argparse

import torch
from scoring import report
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import belote_env

DEALS_AN_UPDATE = 16
LONGEST_DEAL = 40  # Eight bids and 32 cards.


@torch.no_grad()
@set_exploration_type(ExplorationType.RANDOM)
def play_deal(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """Side 0's decisions in one deal, each with the deal's result. Entries under "player" have a row for each seat."""

    def act(table: TensorDict) -> TensorDict:
        seats = table["player"]
        seats["features"] = seats["observation", "observation"].float()
        actor(seats)
        seats["action"][1::2] = torch.multinomial(seats["action_mask"][1::2].float(), 1).squeeze(1)
        return table

    turns = env.rollout(LONGEST_DEAL, act)
    ours = turns["player"][:, ::2]
    decisions = ours[ours["mask"]]  # "mask" marks the seat to act.
    decisions["value_target"] = turns["next", "player", "reward"][:, 0].sum().expand(len(decisions), 1)
    return decisions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    torch.manual_seed(options.seed)

    game = belote_env.env(suit_order="trump_first")
    env = PettingZooWrapper(game, use_mask=True, group_map={"player": game.possible_agents}, seed=options.seed)
    network = MLP(game.encoding.size, int(game.action_space("player_0").n), num_cells=[128])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["features"], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(game.encoding.size, 1, num_cells=[128]), in_keys=["features"])
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), lr=1e-3)

    report("Before", network, game.encoding)
    for update in range(1, options.updates + 1):
        batch = torch.cat([play_deal(env, actor) for _ in range(DEALS_AN_UPDATE)])
        with torch.no_grad():
            batch["advantage"] = batch["value_target"] - critic(batch)["state_value"]
        for _ in range(4):
            losses = ppo(batch)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        print(f"Update {update}: mean return {batch['value_target'].mean():+.2f}")
    report("After", network, game.encoding)


if __name__ == "__main__":
    main()
