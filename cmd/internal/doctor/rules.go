package doctor

import (
	"slices"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/spec"
)

type finding = diagnosis.Finding

// The rules that need a running server, or several.
const (
	ruleUnknownMethod = "unknown-method"
	ruleUnknownTool   = "unknown-tool"
	ruleBadCursor     = "bad-cursor"
	ruleUnstableList  = "unstable-list"
	ruleBrokenList    = "broken-list"
	ruleNoise         = "stdout-noise"
	ruleLingers       = "ignores-eof"
	ruleFault         = "protocol-fault"
	ruleWorkaround    = "workaround"
	ruleStepFailed    = "step-failed"
	ruleConfig        = "config-syntax"
	ruleVariable      = "variable-not-passed"
	ruleShellPath     = "shell-path"
	ruleFolder        = "working-directory"
	ruleSlowStart     = "slow-start"
	ruleOpening       = "opening-fails"
	ruleListVaries    = "list-varies"
	ruleLogin         = "login"
	ruleRoute         = "special-route"
	ruleBudget        = "token-budget"
)

// rules returns every rule whose findings doctor reports.
func rules() []diagnosis.Rule {
	rule := func(id string, severity diagnosis.Severity, summary string) diagnosis.Rule {
		return diagnosis.Rule{ID: id, Severity: severity, Summary: summary}
	}
	own := []diagnosis.Rule{
		rule(ruleUnknownMethod, diagnosis.Error, "An unknown method does not get the error -32601"),
		rule(ruleUnknownTool, diagnosis.Error, "A call to an unknown tool does not get an error"),
		rule(ruleBadCursor, diagnosis.Error, "A cursor that the server never gave does not get the error -32602"),
		rule(ruleUnstableList, diagnosis.Error, "The tools differ when asked for twice, or are listed only once"),
		rule(ruleBrokenList, diagnosis.Warning, "The server declares prompts or resources, and does not list them"),
		rule(ruleNoise, diagnosis.Error, "The server writes something other than messages to stdout"),
		rule(ruleLingers, diagnosis.Warning, "The server stays when its stdin closes"),
		rule(ruleFault, diagnosis.Error, "The server breaks the protocol in a way that mcpcall works around"),
		rule(ruleWorkaround, diagnosis.Warning, "The connection has another oddity, such as a deprecated transport"),
		rule(ruleStepFailed, diagnosis.Error, "A step does not get what it expects"),
		rule(ruleConfig, diagnosis.Error, "A client refuses the config file, or the server's entry in it"),
		rule(ruleVariable, diagnosis.Error, "The server needs a variable that a client does not pass on"),
		rule(ruleShellPath, diagnosis.Warning, "The command is found only through the shell's PATH"),
		rule(ruleFolder, diagnosis.Error, "The server depends on the folder that it is started in"),
		rule(ruleSlowStart, diagnosis.Error, "The server takes longer to start than a client waits"),
		rule(ruleOpening, diagnosis.Error, "The server fails on a client's protocol version or capabilities"),
		rule(ruleListVaries, diagnosis.Note, "The server offers some tools to only some clients"),
		rule(ruleLogin, diagnosis.Error, "A step of the OAuth login has a fault, at which a client may stop"),
		rule(ruleRoute, diagnosis.Warning, "The server was reached by a socket, a client certificate or cookies"),
		rule(ruleBudget, diagnosis.Error, "The tools cost more than --max-tokens"),
	}
	return slices.Concat(spec.Rules(), own, diagnosis.Rules())
}

// RuleIDs returns the rules, as --ignore takes them.
func RuleIDs() []string {
	var ids []string
	for _, rule := range rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// rank is 0 for the worst severity.
func rank(severity diagnosis.Severity) int {
	return slices.Index([]diagnosis.Severity{diagnosis.Error, diagnosis.Warning, diagnosis.Note}, severity)
}

const specification = "documented: MCP "

// documented is the evidence of a page of the specification.
func documented(revision, page string) string { return specification + revision + ", " + page }
