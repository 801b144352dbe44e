"""The practice bank over HTTP, in the wire format of Genkit flows."""
