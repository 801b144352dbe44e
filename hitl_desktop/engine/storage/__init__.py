"""One SQLite file for each workspace: its lock, its transactions and its migrations."""
