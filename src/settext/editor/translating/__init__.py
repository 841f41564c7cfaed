"""A catalogue in the page: its units beside their source, and saving them."""
