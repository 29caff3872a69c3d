package failure

import (
	"errors"
	"io/fs"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	"mcpcall/cmd/internal/render"
	"mcpcall/session/transport"
)

// exitCauses recognises a cause in a dead server's stderr. The first row that
// matches counts, and ${1} stands for its first group.
var exitCauses = []struct{ pattern, hint string }{
	{
		pattern: `npm (?:ERR!|error) (?:code E404|404)`,
		hint:    "npm has no such package; check its name and scope, and the registry if it is private",
	},
	{
		pattern: `npm (?:ERR!|error) (?:code ETARGET|notarget)`,
		hint:    "npm has no such version of the package; `npm view PACKAGE versions` lists them",
	},
	{
		pattern: `npm (?:ERR!|error) code (?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT)`,
		hint:    "npm cannot reach its registry; check the network and the proxy settings",
	},
	{
		pattern: `could not determine executable to run`,
		hint:    "the package has no program for npx to run; check its name",
	},
	{
		pattern: `No module named '?mcp\.server\.fastmcp`,
		hint:    "Python's mcp 2 has no mcp.server.fastmcp; install 'mcp<2', or move the server to version 2",
	},
	{
		pattern: `No module named '?([\w.]+)`,
		hint: "Python cannot import ${1}; " +
			"install it, or start the server with the Python of its virtual environment",
	},
	{
		pattern: `ImportError: `,
		hint: "a Python import failed; " +
			"the installed versions may differ from those that the server was written for",
	},
	{
		pattern: `KeyError: '([A-Z][A-Z0-9_]+)'`,
		hint:    variableHint,
	},
	{
		pattern: `\b(?i:missing|set|requires?|required|provide|needs?)\b[^\n]{0,60}?` +
			`\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b[^\n]{0,3}(?i:env|$|\n)`,
		hint: variableHint,
	},
	{
		pattern: `\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b[^\n]{0,40}?` +
			`(?i:is required|are required|not set|must be (?:set|provided)|is missing|unbound variable|not defined)`,
		hint: variableHint,
	},
	{
		pattern: `(?i)(?:missing|required)[^\n]*environment variable|` +
			`environment variable[^\n]*(?:required|not set|missing)`,
		hint: "the server needs a variable; pass it with --env NAME=VALUE or --env-file",
	},
	{
		pattern: `EBADENGINE|Unsupported engine|does not support Node`,
		hint: "the package needs another version of Node.js than this one; " +
			"compare its engines with `node --version`",
	},
	{
		pattern: `Cannot find (?:module|package) '`,
		hint: "Node cannot find a file or package; " +
			"check the path, and run `npm install` and the build in the server's folder",
	},
	{
		pattern: `can't open file `,
		hint:    "Python cannot find the script; check its path, or set --cwd",
	},
	{
		pattern: `not found in the package registry|No matching distribution`,
		hint:    "there is no such Python package or version; check its name",
	},
	{
		pattern: `(?i)cannot connect to the docker daemon`,
		hint:    "Docker is not running; start it",
	},
	{
		pattern: `(?m)([^\s:]+): (?:command )?not found$`,
		hint:    commandHint,
	},
	{
		pattern: `env: ['‘]?([^\s:'’]+)['’]?: No such file`,
		hint:    commandHint,
	},
	{
		pattern: `(?im)^usage:`,
		hint:    "the server printed its usage; check the arguments after its name",
	},
}

const (
	variableHint = "the server needs ${1}; pass it with --env ${1}=VALUE or --env-file"
	commandHint  = "the command ${1} was not found; install it, or add its folder to PATH"
)

// WithFramingHint is for a server that has not answered its first request. It looks for a complaint
// that the header of LSP is missing; the name alone is in an HTTP client's log too.
func WithFramingHint(err error) error {
	const pattern = `(?i)(missing|no|without|expected|provide an?|invalid|malformed) .{0,20}content[-_ ]length|` +
		`content[-_ ]length.{0,20}(missing|required|not found)|KeyError: 'content-length'`
	explained := Explain(err)
	if !regexp.MustCompile(pattern).MatchString(strings.Join(explained.Stderr, "\n")) {
		return err
	}
	return explained.WithHint("if the server waits for a Content-Length header, as in LSP, make it read lines: " +
		"MCP on stdio is one line of JSON for each message")
}

// exitHint says what to try after a server's cause.
func exitHint(exit *transport.ExitError) string {
	stderr := render.WithoutColor(strings.Join(exit.Stderr, "\n"))
	for _, cause := range exitCauses {
		// Compiled here, so that a run which works pays nothing for the table.
		pattern := regexp.MustCompile(cause.pattern)
		if match := pattern.FindStringSubmatchIndex(stderr); match != nil {
			return string(pattern.ExpandString(nil, cause.hint, stderr, match))
		}
	}
	switch {
	case exit.ClosedOutput:
		return "an MCP server must keep stdout open for its answers"
	case exit.Signal == "killed":
		return "something killed it, often for want of memory"
	case exit.Status == 127:
		return "status 127 is a shell's word for a command that was not found"
	case exit.Status == 0:
		return "check that the command starts an MCP server on stdio; " +
			"some need an argument such as stdio, and docker run needs -i"
	}
	return "-v shows all that the server writes to stderr, and --trace every message"
}

func startHint(e *transport.StartError) string {
	switch {
	case errors.Is(e.Err, exec.ErrNotFound) && strings.Contains(e.Name, " "):
		return "the command and its arguments are separate words; leave out the quotes around them"
	case errors.Is(e.Err, exec.ErrNotFound):
		return notFoundHint(e.Name)
	case errors.Is(e.Err, fs.ErrPermission), errors.Is(e.Err, syscall.ENOEXEC):
		const interpreter = "start a script through its interpreter (node, python)"
		if runtime.GOOS == "windows" {
			return interpreter
		}
		return interpreter + ", or give it a #! line and chmod +x"
	case errors.Is(e.Err, fs.ErrNotExist):
		return "check the working directory, and the script's #! line: " +
			"its interpreter must exist, and it must not end in CRLF"
	}
	return "check that the command runs in a shell"
}

func notFoundHint(name string) string {
	if strings.HasPrefix(name, "-") {
		return "mcpcall's own flags go before --"
	}
	if strings.ContainsAny(name, `/\`) {
		return "there is no such file; a relative path starts from the server's working directory"
	}
	if strings.Contains(name, "=") {
		return "set variables with --env NAME=VALUE, before --"
	}
	origins := map[string]string{
		"npx":    "Node.js",
		"node":   "Node.js",
		"uvx":    "uv",
		"uv":     "uv",
		"bunx":   "Bun",
		"docker": "Docker",
	}
	if origin := origins[name]; origin != "" {
		return name + " comes with " + origin + "; install that, or add it to PATH"
	}
	return "install it, add its folder to PATH, or give its path (./" + name + " for one in this folder)"
}
