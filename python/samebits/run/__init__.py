"""Runs an unchanged CUDA script in `samebits.torch.emulate`, with its child processes.

python -m samebits.run --gpu A100 train.py
"""
