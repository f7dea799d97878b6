"""The MCP server: a stdio program that passes an agent's calls to the service."""
