# Copy to .github/workflows/mcp-upgrade.yml. It is written for this repository: in
# yours, put mcpcall on the PATH your own way, and check where your config is.
#
# The repository's settings must let Actions create pull requests. One that is
# opened with github.token does not run your other workflows by itself.
name: Upgrade MCP servers

on:
  workflow_dispatch:
  schedule:
    - cron: "43 6 * * 1"

permissions:
  contents: read

concurrency: mcp-upgrade

jobs:
  # This job runs releases that nobody has looked at, so it has no right to write.
  try:
    runs-on: ubuntu-latest
    outputs:
      changed: ${{ steps.upgrade.outputs.changed }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: go install .
      - id: upgrade
        shell: bash # for pipefail
        working-directory: examples
        run: |
          mkdir "$RUNNER_TEMP/proposal"
          mcpcall upgrade --min-age 7d --try --write --wait 2m | tee "$RUNNER_TEMP/proposal/report.txt"
          if ! git diff --quiet; then
            mcpcall lock --wait 2m
            git diff > "$RUNNER_TEMP/proposal/upgrade.patch"
            echo changed=true >> "$GITHUB_OUTPUT"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal

  # This job starts no server, and takes only the config and the lock from the other.
  propose:
    needs: try
    if: needs.try.outputs.changed == 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git switch -c mcp-upgrade
          git apply --include examples/mcp.json --include examples/mcp.lock.json "$RUNNER_TEMP/proposal/upgrade.patch"
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git commit -am "Upgrade MCP servers"
          git push --force origin mcp-upgrade
          # Indented, the servers' text is shown as code.
          head -c 50000 "$RUNNER_TEMP/proposal/report.txt" | sed 's/^/    /' > "$RUNNER_TEMP/body.md"
          if [ "$(gh pr list --head mcp-upgrade --json number --jq length)" = 0 ]; then
            gh pr create --head mcp-upgrade --title "Upgrade MCP servers" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit mcp-upgrade --body-file "$RUNNER_TEMP/body.md"
          fi
