"""A server that works on mcp 1.x, and fails at this import on 2.x."""

from mcp.server.fastmcp import FastMCP

FastMCP("notes").run()
