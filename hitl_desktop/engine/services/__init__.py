"""What front ends call to ask, decide and look at runs."""
