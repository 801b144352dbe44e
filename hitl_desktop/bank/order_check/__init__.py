"""The second reader: a strict grammar of whole messages, sharing no code with any assistant."""
