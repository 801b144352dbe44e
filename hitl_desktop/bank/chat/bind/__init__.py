"""Turns a reading into a meaning. A slot comes from a span or the last call, or is asked for."""
