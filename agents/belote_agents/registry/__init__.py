"""From a spec to an agent."""
