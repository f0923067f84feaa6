"""The long run behind `make soak`."""
