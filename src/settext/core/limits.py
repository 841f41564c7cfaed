"""The budgets that stop a runaway script. Below them, time and memory are linear."""

CHARACTERS = 1_000_000
"""In one string, and in what is inserted or entered between two waits for input."""

COMMANDS = 100_000
"""Run between two waits for input."""

BOXES = 100_000
"""In one run with no person playing."""

NESTING = 64
"""Of inserted text, bubbles and labels."""

FILE_BYTES = 64 * 1024 * 1024

ROLLBACKS = 100
"""How many answers in a row can be taken back."""

ROLLBACK_BYTES = 8 * 1024 * 1024
"""Of the earlier prompts in one save, before they are compressed."""
