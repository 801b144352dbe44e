"""Pauses a risky call, stores it and resumes it exactly once. It knows no bank and no Qt."""
