"""Serves the tools to an outside agent over MCP, as a bridge to the window."""
