"""The Model protocol and the models behind it."""
