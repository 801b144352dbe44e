"""The assistant that needs no set-up: rules, not a language model, behind the same protocol."""
