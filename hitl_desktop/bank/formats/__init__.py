"""Turns the bytes of statements and bills into plain records. It knows no database."""
