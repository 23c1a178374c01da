"""What each of PyTorch's random operators does on a card, and on a named kind of CPU."""
