"""From a passage and an area to boxes: measure, break, place. Every function here is pure."""
