"""What needs both the engine and the bank: the public `Assistant`, backups and the doctor."""
