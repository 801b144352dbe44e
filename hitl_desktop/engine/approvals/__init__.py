"""Requests for a decision, their fingerprints and expiry, and the audit log."""
