"""Runs an unchanged CUDA script with no GPU, and gives it that GPU's random numbers.

    python -m samebits.run --gpu A100 train.py

A "cuda" tensor is a CPU tensor whose storage carries the index of a card.
"""
