//go:build interop

package interop

// programs are the real servers and clients, each at a pinned version. A script
// that says `need NAME` finds the program's path in $NAME.
var programs = map[string]program{
	"memory":          npmProgram("mcp-server-memory", "@modelcontextprotocol/server-memory@2026.8.31"),
	"memory_july":     npmProgram("mcp-server-memory", "@modelcontextprotocol/server-memory@2026.7.4"),
	"memory_0_6":      npmProgram("mcp-server-memory", "@modelcontextprotocol/server-memory@0.6.2"),
	"filesystem":      npmProgram("mcp-server-filesystem", "@modelcontextprotocol/server-filesystem@2026.8.31"),
	"filesystem_2025": npmProgram("mcp-server-filesystem", "@modelcontextprotocol/server-filesystem@2025.11.25"),
	"everything":      npmProgram("mcp-server-everything", "@modelcontextprotocol/server-everything@2026.8.31"),
	"chrome_devtools": npmProgram("chrome-devtools-mcp", "chrome-devtools-mcp@1.11.0"),
	"playwright":      npmProgram("playwright-mcp", "@playwright/mcp@0.0.86"),
	"inspector":       npmProgram("mcp-inspector", "@modelcontextprotocol/inspector@2.12.0"),
	"conformance":     npmProgram("conformance", "@modelcontextprotocol/conformance@0.2.0-alpha.12"),
	"typescript_sdk":  npmLibrary("@modelcontextprotocol/server@2.6.0"),
	"extensions":      npmLibrary("@modelcontextprotocol/server@2.6.0", "@modelcontextprotocol/ext-apps@2.2.0"),
	"oidc": npmLibrary("oidc-provider@9.16.1", "jose@6.2.17", "@modelcontextprotocol/server@2.6.0",
		"@modelcontextprotocol/node@2.1.2"),
	"nginx":        condaProgram("nginx", "nginx=1.31.1"),
	"tokenizer":    npmLibrary("js-tiktoken@1.0.21"),
	"go_sdk":       goProgram("everything-server", goSDK+"/conformance/everything-server@v1.8.0"),
	"actionlint":   condaProgram("actionlint", "actionlint=1.7.12"),
	"ajv":          npmLibrary("ajv@6.15.0"),
	"sarif_schema": goFile("report/sarif/testdata/sarif-schema-2.1.0.json", "github.com/securego/gosec/v2@v2.29.0"),
	"python_1_28":  condaProgram("python", "python=3.12", "mcp=1.28.1"),
	"python_1_9":   condaProgram("python", "python=3.13", "mcp=1.9.3", "pydantic<2.12"),
}

// condaNode stands in where PATH has no Node of at least minNodeVersion.
var condaNode = condaProgram("node", "nodejs=24")

const minNodeVersion = 22

const goSDK = "github.com/modelcontextprotocol/go-sdk"
