"""Tools that any application can use: those written in Python, and the model's questions."""
