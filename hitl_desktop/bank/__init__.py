"""One application of the engine: accounts, payments, bills, and the tools and chat for them."""
