# Copy to .github/workflows/mcp.yml. It is written for this repository: in
# yours, put mcpcall on the PATH your own way, and check where your config is.
name: MCP servers

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1" # servers also change while your code does not

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is its base
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: go install .
      - name: Show what the pull request approves
        if: github.event_name == 'pull_request'
        # Exit 6 only says that the lock changed, which is for the reviewer to judge.
        run: mcpcall diff --base HEAD^1 --fail-on breaking --markdown "$GITHUB_STEP_SUMMARY" || test $? -eq 6
        working-directory: examples
      - run: mcpcall check --lock mcp.lock.json --wait 2m --retries 1 --markdown "$GITHUB_STEP_SUMMARY"
        working-directory: examples
