"""The assistants' reader of English: clauses, hedges and payment orders. It calls nothing."""
