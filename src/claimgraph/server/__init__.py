"""The HTTP API, the web page and the MCP tools."""
