"""Where the tensors of a card really live."""
