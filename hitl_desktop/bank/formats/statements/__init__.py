"""Readers of bank statements: OFX, CAMT, MT940 and CSV."""
