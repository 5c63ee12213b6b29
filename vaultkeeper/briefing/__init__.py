"""The bounded text that starts an agent."""
