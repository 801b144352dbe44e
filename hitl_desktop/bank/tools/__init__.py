"""Where the agent meets the bank: the tools that a model can call."""
