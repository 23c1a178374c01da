"""Writes every file in a folder called `generated`, from the families' descriptors."""
