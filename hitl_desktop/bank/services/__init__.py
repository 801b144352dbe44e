"""What front ends call to look at and change the bank."""
