"""The SetText language: its tokens, its table of commands, and its interpreter."""
