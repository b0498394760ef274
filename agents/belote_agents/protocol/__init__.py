"""What an agent is, what it declares, and how it is asked for actions."""
