"""The stage before PPO: imitating a teacher, while the critic learns what positions are worth."""

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch.nn import functional

from belote_training.learners.sb3.policy import ActorAndCritic
from belote_training.learners.sb3.vec_env import TrainingVecEnv

SMOOTHING = 0.1  # The share of the target that is spread over all legal actions, so that PPO can still explore.


@torch.no_grad()
def collect_choices(model: MaskablePPO, env: TrainingVecEnv, seed: int) -> None:
    """Fill the model's buffer with the teacher's choices, from games in which it sometimes plays at random."""
    buffer, random = model.rollout_buffer, np.random.default_rng(seed)
    buffer.reset()
    model.policy.set_training_mode(False)
    states, dones = env.state(), np.zeros(env.num_envs, bool)
    for _ in range(model.n_steps):
        masks, advised = env.action_masks(), env.teachers_actions()
        straying = random.random(env.num_envs) < SMOOTHING
        actions = np.where(straying, (masks * (1 + random.random(masks.shape))).argmax(axis=1), advised)
        values = model.policy.predict_values(torch.from_numpy(states).to(model.device))
        env.step_async(actions)
        next_states, rewards, next_dones, _ = env.step_wait()
        buffer.add(states, advised, rewards, dones, values, torch.zeros(env.num_envs), action_masks=masks)
        states, dones = next_states, next_dones
    buffer.compute_returns_and_advantage(model.policy.predict_values(torch.from_numpy(states).to(model.device)), dones)


def study(model: MaskablePPO, networks: ActorAndCritic, batch: int, *, imitate: bool) -> dict[str, float]:
    """One pass over the model's buffer, fitting the critic and, with `imitate`, the actor."""
    model.policy.set_training_mode(True)
    optimizer, rows = model.policy.optimizer, []
    for samples in model.rollout_buffer.get(batch):
        states = samples.observations
        losses = {"value_loss": functional.mse_loss(networks.forward_critic(states).flatten(), samples.returns)}
        if imitate:
            masks = samples.action_masks
            advised = functional.one_hot(samples.actions.long().flatten(), samples.action_masks.shape[-1])
            target = (1 - SMOOTHING) * advised + SMOOTHING * masks / masks.sum(dim=1, keepdim=True)
            logits = networks.forward_actor(states).masked_fill(masks == 0, -1e8)
            losses["imitation_loss"] = functional.cross_entropy(logits, target)
        optimizer.zero_grad()
        torch.autograd.backward(list(losses.values()))
        optimizer.step()
        rows.append({name: loss.item() for name, loss in losses.items()})
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
