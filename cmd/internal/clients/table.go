package clients

// all lists the clients in the order in which their files are read. The table holds
// only constants and addresses, so it costs nothing at start-up.
var all = []*Client{
	&claudeCode,
	&claudeDesktop,
	&cursor,
	&vsCode,
	&windsurf,
	&geminiCLI,
	&codex,
	&zed,
	&cline,
	&roo,
	&openCode,
	&kiro,
	&goose,
	&continueDev,
}

// The clients that package agents has observed.
var (
	ClaudeCode = &claudeCode
	Codex      = &codex
	GeminiCLI  = &geminiCLI
	OpenCode   = &openCode
)

// The clients that package consumers knows from reading.
var (
	ClaudeDesktop = &claudeDesktop
	Cursor        = &cursor
	VSCode        = &vsCode
	Windsurf      = &windsurf
)

// Generic returns the format of a file that belongs to no known client.
func Generic() Format {
	return Format{
		ProjectPaths:  []string{"mcp.json"},
		ServersKey:    "mcpServers",
		Expands:       PlainSyntax | EnvSyntax | EditorSyntax | InputSyntax | FileSyntax | TildeSyntax,
		SplitsCommand: true,
	}
}

// Folders below appData.
const (
	vsCodeUser       = "Code/User/"
	vsCodeExtensions = vsCodeUser + "globalStorage/"
)

var claudeCode = Client{
	Name:              "Claude Code",
	StartWaitVariable: "MCP_TIMEOUT",
	Formats: []Format{{
		ProjectPaths:          []string{".mcp.json"},
		UserPaths:             []UserPath{{ClaudeStateFolder, ".claude.json"}},
		PathSuffixes:          []string{".claude.json", "managed-mcp.json"},
		ServersKey:            "mcpServers",
		StateFile:             ".claude.json",
		Scopes:                ClaudeScopes,
		RefusesComments:       true,
		RefusesTrailingCommas: true,
		Fields:                []string{"env", "headers"},
		Types:                 []string{"stdio", "http", "streamable-http", "sse", "ws"},
		Expands:               PlainSyntax,
		URLWithoutType:        RequiresType,
		OAuth:                 OAuthFormat{Callback: "http://localhost/callback", IsLiteral: true, RefusesScopeList: true},
		ProjectDirVariable:    "CLAUDE_PROJECT_DIR",
		RefusesNumbers:        true,
	}, {
		ProjectPaths:       []string{PluginFolder + "/plugin.json"},
		ServersKey:         "mcpServers",
		IsSettingsFile:     true,
		IsManifest:         true,
		Scopes:             ClaudeScopes,
		Fields:             []string{"env", "headers"},
		Expands:            PlainSyntax,
		ProjectDirVariable: "CLAUDE_PROJECT_DIR",
	}, {
		ProjectPaths:   []string{".claude/settings.json", ".claude/settings.local.json"},
		UserPaths:      []UserPath{{ClaudeFolder, "settings.json"}},
		ServersKey:     "mcpServers",
		IsSettingsFile: true,
		IgnoresServers: true,
		Fields:         []string{"env", "headers"},
		Expands:        PlainSyntax,
	}},
}

var claudeDesktop = Client{
	Name: "Claude Desktop",
	Formats: []Format{{
		UserPaths: []UserPath{
			{appData, "Claude/claude_desktop_config.json"},
			{localAppData, "Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json"},
		},
		PathSuffixes:          []string{"claude_desktop_config.json"},
		ServersKey:            "mcpServers",
		RefusesComments:       true,
		RefusesTrailingCommas: true,
		RefusesByteOrderMark:  true,
		Fields:                []string{"env", "headers"},
		RefusesURL:            true,
		StartsInAnyFolder:     true,
	}},
}

var cursor = Client{
	Name: "Cursor",
	Formats: []Format{{
		ProjectPaths:          []string{".cursor/mcp.json"},
		UserPaths:             []UserPath{{home, ".cursor/mcp.json"}},
		ServersKey:            "mcpServers",
		RefusesTrailingCommas: true,
		Fields:                []string{"env", "headers", "envFile", "cwd"},
		Expands:               EnvSyntax | EditorSyntax,
		SplitsCommand:         true,
		OAuth:                 OAuthFormat{Callback: "http://localhost:8787/callback"},
	}},
}

var vsCode = Client{
	Name: "VS Code",
	Formats: []Format{{
		ProjectPaths: []string{".vscode/mcp.json"},
		UserPaths: []UserPath{
			{appData, vsCodeUser + "mcp.json"},
			{appData, vsCodeUser + "profiles/*/mcp.json"},
		},
		PathSuffixes:   []string{"User/mcp.json"},
		ServersKey:     "servers",
		Fields:         []string{"env", "headers", "envFile", "cwd"},
		Types:          []string{"stdio", "http", "sse"},
		Expands:        EnvSyntax | EditorSyntax | InputSyntax | TildeSyntax,
		FallsBackToSSE: true,
		AppendsPath:    true,
	}, {
		ProjectPaths:   []string{".vscode/settings.json"},
		UserPaths:      []UserPath{{appData, vsCodeUser + "settings.json"}},
		PathSuffixes:   []string{"User/settings.json"},
		ServersKey:     "mcp.servers",
		IsSettingsFile: true,
		Fields:         []string{"env", "headers", "envFile", "cwd"},
		Types:          []string{"stdio", "http", "sse"},
		Expands:        EnvSyntax | EditorSyntax | InputSyntax | TildeSyntax,
		FallsBackToSSE: true,
		AppendsPath:    true,
	}, {
		UserPaths:      []UserPath{{home, ".copilot/mcp-config.json"}},
		PathSuffixes:   []string{".copilot/mcp-config.json"},
		ServersKey:     "mcpServers",
		Fields:         []string{"env", "headers", "envFile", "cwd"},
		Expands:        PlainSyntax,
		FallsBackToSSE: true,
	}},
}

var windsurf = Client{
	Name: "Windsurf",
	Formats: []Format{{
		UserPaths: []UserPath{
			{home, ".codeium/windsurf/mcp_config.json"},
			{xdgConfigOrAppData, "devin/mcp_config.json"},
		},
		PathSuffixes:         []string{"windsurf/mcp_config.json", "devin/mcp_config.json"},
		ServersKey:           "mcpServers",
		RefusesByteOrderMark: true,
		Fields:               []string{"env", "headers", "serverUrl", "disabled"},
		Expands:              EnvSyntax | FileSyntax,
	}},
}

var geminiCLI = Client{
	Name: "Gemini CLI",
	Formats: []Format{{
		ProjectPaths:          []string{".gemini/settings.json"},
		UserPaths:             []UserPath{{GeminiHome, ".gemini/settings.json"}},
		Scopes:                GeminiScopes,
		ServersKey:            "mcpServers",
		IsSettingsFile:        true,
		RefusesTrailingCommas: true,
		Fields:                []string{"env", "headers", "httpUrl", "cwd"},
		ToleratesAnyType:      true,
		Types:                 []string{"stdio", "http", "sse"},
		Expands:               PlainSyntax | BareSyntax,
		OAuth:                 OAuthFormat{Callback: "http://localhost/oauth/callback"},
		Tuning: TuningFields{
			Only:               "includeTools",
			OnlyTakesArguments: true,
			Except:             "excludeTools",
			WaitMilliseconds:   "timeout",
		},
	}},
}

var codex = Client{
	Name: "Codex",
	Formats: []Format{{
		ProjectPaths:   []string{".codex/config.toml"},
		UserPaths:      []UserPath{{codexHome, "config.toml"}},
		IsTOML:         true,
		ServersKey:     "mcp_servers",
		IsSettingsFile: true,
		Fields: []string{
			"env", "cwd", "enabled", "http_headers",
			"env_vars", "bearer_token_env_var", "env_http_headers",
		},
		VariableFields:   []string{"env_vars", "bearer_token_env_var", "env_http_headers"},
		RefusesNumbers:   true,
		RefusesAllOrNone: true,
		RefusedBesideURL: []string{"env", "args", "cwd", "env_vars", "bearer_token"},
		RefusedBesideCommand: []string{
			"http_headers", "env_http_headers", "bearer_token_env_var", "bearer_token", "oauth", "oauth_resource",
		},
		URLWithoutType: AssumesHTTP,
		Tuning: TuningFields{
			Only:             "enabled_tools",
			Except:           "disabled_tools",
			WaitSeconds:      "startup_timeout_sec",
			WaitMilliseconds: "startup_timeout_ms",
		},
	}},
}

func codexHome(s System) string { return s.variableOrInHome("CODEX_HOME", ".codex") }

var zed = Client{
	Name: "Zed",
	Formats: []Format{{
		ProjectPaths:   []string{".zed/settings.json"},
		UserPaths:      []UserPath{{xdgConfigOrAppData, "zed/settings.json"}},
		PathSuffixes:   []string{"zed/settings.json", "Zed/settings.json"},
		ServersKey:     "context_servers",
		IsSettingsFile: true,
		Fields:         []string{"env", "headers", "enabled"},
		URLWithoutType: AssumesHTTP,
		SplitsCommand:  true,
	}},
}

var cline = Client{
	Name: "Cline",
	Formats: []Format{{
		UserPaths: []UserPath{
			{appData, vsCodeExtensions + "saoudrizwan.claude-dev/settings/cline_mcp_settings.json"},
			{home, ".cline/data/settings/cline_mcp_settings.json"},
		},
		PathSuffixes:          []string{"cline_mcp_settings.json"},
		ServersKey:            "mcpServers",
		RefusesComments:       true,
		RefusesTrailingCommas: true,
		Fields:                []string{"env", "headers", "cwd", "disabled", "transportType"},
		Types:                 []string{"stdio", "sse", "streamableHttp", "http"},
		Expands:               EnvSyntax,
		RefusesNumbers:        true,
		URLWithoutType:        AssumesSSE,
	}},
}

var roo = Client{
	Name: "Roo",
	Formats: []Format{{
		ProjectPaths: []string{".roo/mcp.json"},
		UserPaths: []UserPath{
			{appData, vsCodeExtensions + "rooveterinaryinc.roo-cline/settings/mcp_settings.json"},
		},
		PathSuffixes:          []string{"settings/mcp_settings.json"},
		ServersKey:            "mcpServers",
		RefusesComments:       true,
		RefusesTrailingCommas: true,
		Fields:                []string{"env", "headers", "cwd", "disabled"},
		Types:                 []string{"stdio", "sse", "streamable-http"},
		Expands:               EnvSyntax | EditorSyntax,
		URLWithoutType:        RequiresType,
	}},
}

var openCode = Client{
	Name: "OpenCode",
	Formats: []Format{{
		ProjectPaths: []string{"opencode.json", "opencode.jsonc"},
		UserPaths: []UserPath{
			{xdgConfig, "opencode/opencode.json"},
			{xdgConfig, "opencode/opencode.jsonc"},
			{Base: openCodeConfig},
		},
		ServersKey:         "mcp",
		KeyIsAmbiguous:     true,
		IsSettingsFile:     true,
		Fields:             []string{"environment", "headers", "cwd", "enabled"},
		Types:              []string{"local", "remote"},
		Required:           []string{"type"},
		RefusesNumbers:     true,
		RefusesAllOrNone:   true,
		SwitchExcusesEntry: true,
		Expands:            BraceSyntax,
		URLWithoutType:     RequiresType,
		FallsBackToSSE:     true,
		TakesCommandList:   true,
		OAuth:              OAuthFormat{Callback: "http://127.0.0.1:19876/mcp/oauth/callback"},
		Tuning:             TuningFields{WaitMilliseconds: "timeout"},
	}},
}

func openCodeConfig(s System) string { return s.Getenv("OPENCODE_CONFIG") }

var kiro = Client{
	Name: "Kiro",
	Formats: []Format{{
		ProjectPaths: []string{".kiro/settings/mcp.json"},
		UserPaths:    []UserPath{{home, ".kiro/settings/mcp.json"}},
		ServersKey:   "mcpServers",
		SecondKey:    "powers.mcpServers",
		Fields:       []string{"env", "headers", "cwd", "disabled"},
		Expands:      PlainSyntax,
	}},
}

var goose = Client{
	Name: "goose",
	Formats: []Format{{
		UserPaths:            []UserPath{{gooseFolder, "config.yaml"}},
		PathSuffixes:         []string{"goose/config.yaml", "goose/config/config.yaml"},
		IsYAML:               true,
		ServersKey:           "extensions",
		KeyIsAmbiguous:       true,
		IsSettingsFile:       true,
		Fields:               []string{"cmd", "envs", "env", "env_keys", "uri", "headers", "cwd", "enabled"},
		Types:                []string{"stdio", "streamable_http"},
		OwnTypes:             []string{"builtin", "platform", "frontend", "inline_python"},
		Required:             []string{"type", "enabled"},
		RefusedBesideURL:     []string{"url"},
		RefusedBesideCommand: []string{"command"},
		VariableFields:       []string{"env_keys"},
		RequiresArgs:         true,
		RemoteExpands:        PlainSyntax | BareSyntax,
	}},
}

var continueDev = Client{
	Name: "Continue",
	Formats: []Format{{
		ProjectPaths:   []string{".continue/mcpServers"},
		UserPaths:      []UserPath{{ContinueFolder, "config.yaml"}, {ContinueFolder, "mcpServers"}},
		PathSuffixes:   []string{".continue/config.yaml"},
		Extensions:     []string{".yaml", ".yml"},
		Scopes:         ContinueScopes,
		IsYAML:         true,
		ServersKey:     "mcpServers",
		ListsServers:   true,
		Required:       []string{"name"},
		IsSettingsFile: true,
		Fields:         []string{"env", "cwd", "requestOptions", "apiKey"},
		Types:          []string{"stdio", "sse", "streamable-http"},
		RefusesNumbers: true,
		Expands:        SecretsSyntax,
	}, {
		ProjectPaths:   []string{".continue/mcpServers"},
		UserPaths:      []UserPath{{ContinueFolder, "mcpServers"}},
		Extensions:     []string{".json"},
		Scopes:         ContinueScopes,
		ServersKey:     "mcpServers",
		TakesAnyShape:  true,
		Fields:         []string{"env", "headers"},
		Types:          []string{"stdio", "http", "sse"},
		RefusesNumbers: true,
		Expands:        PlainSyntax,
	}},
}
