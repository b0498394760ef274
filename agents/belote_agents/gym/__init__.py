"""Environments in which a learner holds one seat or one side, and agents hold the rest."""

import gymnasium

ENV_ID = "BeloteSeat-v0"


def register() -> None:
    if ENV_ID not in gymnasium.registry:
        module = "belote_agents.gym.envs"
        gymnasium.register(ENV_ID, entry_point=f"{module}:SeatEnv", vector_entry_point=f"{module}:SeatVectorEnv")
