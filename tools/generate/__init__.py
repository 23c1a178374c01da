"""Writes what follows from src/signatures.toml and from the table of cards."""
