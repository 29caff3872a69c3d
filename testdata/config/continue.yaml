name: Team servers
version: 0.0.1
schema: v1
mcpServers:
  - name: notes
    command: npx
    args: ["-y", "notes@1.2.3"]
    env:
      LIMIT: "500"
  - name: wiki
    type: streamable-http
    url: https://wiki.example/mcp
    apiKey: ${{ secrets.WIKI_TOKEN }}
    requestOptions:
      headers:
        X-Team: docs
