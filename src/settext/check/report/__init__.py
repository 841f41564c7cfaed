"""The outcome of a check as one HTML file, for a reader who has no settext."""
