"""What each command prints. One module a command, each giving plain text with optional colour."""
