"""The CPU as a place: a card's tensor is a CPU tensor whose storage carries a mark."""
