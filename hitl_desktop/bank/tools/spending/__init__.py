"""The tools that read and categorise transactions. Their answers carry a card for the window."""
