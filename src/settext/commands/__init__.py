"""The one table of commands, and the binding of written commands to it. No behaviour."""
