"""Text to tokens and back, losslessly, with spans. Errors and limits."""
