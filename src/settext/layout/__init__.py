"""The two line breakers, paging, and the boxes that they fill."""
