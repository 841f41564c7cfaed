"""The browser face: the live preview, and the HTML report of `check`."""
