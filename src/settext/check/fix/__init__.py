"""Adds breaks to the boxes that overflow in the game, and to nothing else."""
