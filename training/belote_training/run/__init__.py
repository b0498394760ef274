"""What every learner shares: settings, the run folder, checkpoints, evaluation and logs."""
