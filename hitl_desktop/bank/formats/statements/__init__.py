"""Readers of bank statements: OFX, CAMT, MT940, QIF, CSV and workbooks."""
