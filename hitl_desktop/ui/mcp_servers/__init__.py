"""The Settings page for MCP servers and what their tools may do."""
