"""What every other folder may use: errors, positions, files, limits and the matcher."""
