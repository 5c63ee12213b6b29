"""The desk: tasks, claims, checklists, handoffs and messages."""
