"""Checks samebits against real PyTorch on a GPU, or against a recording of one.

Run it as `python -m samebits.verify`. It has no other public interface.
"""
