"""Policy iteration: the learner's own copy plays out every legal action, and the network learns the results."""
