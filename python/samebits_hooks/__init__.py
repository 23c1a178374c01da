"""What Python and pytest load by themselves. It imports neither samebits nor NumPy."""
