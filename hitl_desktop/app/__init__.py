"""Wires the parts together: the commands, queries and events that every front end uses."""
