"""Turns a file into proposals for a bill. Nothing here touches the database."""
