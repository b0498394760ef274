"""Policy iteration: a small rollout policy plays out every legal action, and the network learns the results."""
