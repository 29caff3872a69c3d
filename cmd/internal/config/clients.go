package config

// quirks is a set of things that a client is known to do. What is not known is
// left out, so that it gives no Note.
type quirks uint32

const (
	refusesComments quirks = 1 << iota
	refusesTrailingCommas
	refusesMark    // UTF-8's byte order mark
	refusesBareURL // a url without a type
	refusesURL
	refusesNumbers // in args and env
	bareURLIsSSE
	bareURLIsHTTP
	httpFallsBack // to SSE, even where the type says HTTP
	splitsCommand
	appendsPath    // an entry's PATH goes after the inherited one
	setsProjectDir // CLAUDE_PROJECT_DIR
	startsAnywhere // its servers' working directory is not to be relied on
	sharedFile     // the file holds other settings too

	strictJSON = refusesComments | refusesTrailingCommas
)

// client is one program's way to keep and read its list of servers.
type client struct {
	name    string
	key     string   // where the servers are; a dot goes one level down
	project []string // paths from a project's root
	user    []string // patterns that start with one of the bases in userPaths
	endings []string // what a path ends in, for copies and other installations
	fields  string   // the members of an entry that it reads, beside commonFields
	types   string   // the values of "type" that it takes; "" if it has no opinion
	expands forms
	quirks  quirks
}

const (
	commonFields = "command args type url"
	editorData   = "APP/Code/User/"
)

func (c client) has(q quirks) bool { return c.quirks&q != 0 }

// anyClient reads a file that belongs to no known client.
func anyClient() client {
	return client{
		key: "mcpServers", project: []string{"mcp.json"},
		expands: plainForm | envForm | editorForm | inputForm | fileForm | tildeForm, quirks: splitsCommand,
	}
}

// clients is the table of formats. Project files are read in its order.
func clients() []client {
	return []client{{
		name: "Claude Code", key: "mcpServers",
		project: []string{".mcp.json"}, user: []string{"~/.claude.json"}, endings: []string{".claude.json", "managed-mcp.json"},
		fields: "env headers", types: "stdio http streamable-http sse ws",
		expands: plainForm, quirks: strictJSON | refusesBareURL | setsProjectDir,
	}, {
		name: "Claude Desktop", key: "mcpServers",
		user:    []string{"APP/Claude/claude_desktop_config.json", "LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json"},
		endings: []string{"claude_desktop_config.json"},
		fields:  "env headers",
		quirks:  strictJSON | refusesMark | refusesURL | startsAnywhere,
	}, {
		name: "Cursor", key: "mcpServers",
		project: []string{".cursor/mcp.json"}, user: []string{"~/.cursor/mcp.json"},
		fields:  "env headers envFile cwd",
		expands: envForm | editorForm, quirks: refusesTrailingCommas | splitsCommand,
	}, {
		name: "VS Code", key: "servers",
		project: []string{".vscode/mcp.json"}, user: []string{editorData + "mcp.json", editorData + "profiles/*/mcp.json"},
		endings: []string{"User/mcp.json"},
		fields:  "env headers envFile cwd", types: "stdio http sse",
		expands: envForm | editorForm | inputForm | tildeForm, quirks: httpFallsBack | appendsPath,
	}, {
		name: "VS Code", key: "mcp.servers",
		project: []string{".vscode/settings.json"}, user: []string{editorData + "settings.json"},
		endings: []string{"User/settings.json"},
		fields:  "env headers envFile cwd", types: "stdio http sse",
		expands: envForm | editorForm | inputForm | tildeForm, quirks: httpFallsBack | appendsPath | sharedFile,
	}, {
		name: "VS Code", key: "mcpServers",
		user: []string{"~/.copilot/mcp-config.json"}, endings: []string{".copilot/mcp-config.json"},
		fields:  "env headers envFile cwd",
		expands: plainForm, quirks: httpFallsBack,
	}, {
		name: "Windsurf", key: "mcpServers",
		user:    []string{"~/.codeium/windsurf/mcp_config.json", "CONFIG/devin/mcp_config.json"},
		endings: []string{"windsurf/mcp_config.json", "devin/mcp_config.json"},
		fields:  "env headers serverUrl disabled",
		expands: envForm | fileForm, quirks: refusesMark,
	}, {
		name: "Gemini CLI", key: "mcpServers",
		project: []string{".gemini/settings.json"}, user: []string{"~/.gemini/settings.json"},
		fields: "env headers httpUrl cwd", types: "stdio http sse",
		expands: plainForm | bareForm, quirks: refusesTrailingCommas | sharedFile,
	}, {
		name: "Codex", key: "mcp_servers",
		project: []string{".codex/config.toml"}, user: []string{"CODEX_HOME/config.toml"},
		fields: "env cwd enabled env_vars http_headers env_http_headers bearer_token_env_var",
		quirks: bareURLIsHTTP | refusesNumbers | sharedFile,
	}, {
		name: "Zed", key: "context_servers",
		project: []string{".zed/settings.json"}, user: []string{"CONFIG/zed/settings.json"}, endings: []string{"zed/settings.json", "Zed/settings.json"},
		fields: "env headers enabled",
		quirks: bareURLIsHTTP | splitsCommand | sharedFile,
	}, {
		name: "Cline", key: "mcpServers",
		user:    []string{editorData + "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "~/.cline/data/settings/cline_mcp_settings.json"},
		endings: []string{"cline_mcp_settings.json"},
		fields:  "env headers cwd disabled transportType", types: "stdio sse streamableHttp http",
		expands: envForm, quirks: strictJSON | bareURLIsSSE,
	}, {
		name: "Roo", key: "mcpServers",
		project: []string{".roo/mcp.json"}, user: []string{editorData + "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"},
		endings: []string{"settings/mcp_settings.json"},
		fields:  "env headers cwd disabled", types: "stdio sse streamable-http",
		expands: envForm | editorForm, quirks: strictJSON | refusesBareURL,
	}, {
		name: "OpenCode", key: "mcp",
		project: []string{"opencode.json", "opencode.jsonc"},
		user:    []string{"DOTCONFIG/opencode/opencode.json", "DOTCONFIG/opencode/opencode.jsonc", "OPENCODE_CONFIG"},
		fields:  "environment headers cwd enabled", types: "local remote",
		expands: braceForm, quirks: refusesBareURL | httpFallsBack | sharedFile,
	}, anyClient()}
}
