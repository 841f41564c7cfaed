"""Bug Fables: its line breaker and its backtracking, step for step, and its files and limits."""
