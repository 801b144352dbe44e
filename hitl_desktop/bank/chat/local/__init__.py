"""The built-in language model as an assistant: it chooses calls, and the app does the rest."""
