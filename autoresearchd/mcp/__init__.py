"""The MCP server, through which a person's own agent runs experiments."""
