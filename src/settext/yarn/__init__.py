"""Stories in Yarn: reading them, checking them and running them. Nothing here lays text out."""
