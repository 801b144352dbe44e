"""The guided demo without its window: the script, the scripted model and the throw-away banks."""
