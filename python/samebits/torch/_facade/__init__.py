"""Stand-ins that show a program the named card. Where no scope is open, each is PyTorch's own."""
