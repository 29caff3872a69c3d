package audit

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

func (s Severity) weight() int {
	switch s {
	case Error:
		return 3
	case Warning:
		return 2
	}
	return 1
}

// AtLeast reports whether s is as severe as other, or more so.
func (s Severity) AtLeast(other Severity) bool { return s.weight() >= other.weight() }

// Question is one of the four that an audit answers for every server.
type Question int

// The questions, and Other for the rules that answer none of them.
const (
	Transport Question = iota
	Exposure
	Pins
	Review
	Other
)

// Questions returns the four, in their order.
func Questions() [Other]Question { return [...]Question{Transport, Exposure, Pins, Review} }

// Name returns the question's key in JSON, and its heading in a table.
func (q Question) Name() string {
	return [...]string{"transport", "exposure", "pins", "review", "other"}[q]
}

// Text returns the question in words.
func (q Question) Text() string {
	return [...]string{
		"Which transport does each server use?",
		"Can a local server be reached from outside?",
		"Is anything free to change by itself?",
		"Was a server approved once and never looked at again?",
		"What else is wrong?",
	}[q]
}

// effort is what a fix takes, from the least to the most.
type effort int

const (
	needsEdit    effort = iota // of one line
	needsLookup                // of a version, or a new credential
	needsReview                // of what a server offers
	needsRelease               // of the server itself
)

// Rule is one thing that an audit looks for.
type Rule struct {
	ID       string
	Question Question
	Severity Severity // of its most severe findings
	Why      string

	label  string // for a table's cell
	effort effort
	// aboutServer is set if a finding is about the server and not the line, so
	// that several files that define it alike share one.
	aboutServer bool
	// checksText is set if the rule looks only at the file's text, and so applies even
	// where the entry is switched off or unusable.
	checksText bool
	check      func(*Facts, *Server) verdict
}

// The rules that other code refers to.
const (
	ruleSyntax  = "config-syntax"
	ruleChanged = "changed-since-approval"
)

// Rules returns the table of rules, in the order of the questions.
func Rules() []Rule {
	return []Rule{{
		ID:       "sse-transport",
		Question: Transport,
		Severity: Warning,
		label:    "sse",
		effort:   needsRelease,
		check:    checkSSE,
		Why:      "HTTP+SSE is deprecated, and stops working when a client or the server drops it.",
	}, {
		ID:       "plain-http",
		Question: Transport,
		Severity: Error,
		label:    "plain http",
		effort:   needsLookup,
		check:    checkPlainHTTP,
		Why:      "Anyone on the way can read and change the calls, the results and the credentials.",
	}, {
		ID:       "bind-address",
		Question: Exposure,
		Severity: Error,
		label:    "open port",
		effort:   needsEdit,
		check:    checkBindAddress,
		Why:      "Other machines on the network can connect to the server and call its tools.",
	}, {
		ID:          "origin-check",
		Question:    Exposure,
		Severity:    Error,
		label:       "any origin",
		effort:      needsRelease,
		aboutServer: true,
		check:       checkOrigin,
		Why:         "A web page in your browser can reach a local server that ignores Origin, through DNS rebinding.",
	}, {
		ID:       "unpinned-package",
		Question: Pins,
		Severity: Warning,
		label:    "unpinned",
		effort:   needsLookup,
		check:    checkPackages,
		Why:      "The next start may run a release that nobody here has looked at.",
	}, {
		ID:       "sdk-upper-bound",
		Question: Pins,
		Severity: Warning,
		label:    "SDK floats",
		effort:   needsEdit,
		check:    checkSDKBounds,
		Why:      "A fresh install takes the SDK's next major version, and the server may then fail on import.",
	}, {
		ID:          "never-approved",
		Question:    Review,
		Severity:    Warning,
		label:       "not approved",
		effort:      needsReview,
		aboutServer: true,
		check:       checkApproved,
		Why:         "Without a record of what a server offered, nobody notices when that changes.",
	}, {
		ID:          ruleChanged,
		Question:    Review,
		Severity:    Warning,
		label:       "changed",
		effort:      needsReview,
		aboutServer: true,
		check:       checkChanged,
		Why:         "What runs now is not what was approved.",
	}, {
		ID:          "stale-approval",
		Question:    Review,
		Severity:    Warning,
		label:       "stale",
		effort:      needsReview,
		aboutServer: true,
		check:       checkAge,
		Why:         "A server keeps its access long after the reasons for it have gone, unless someone looks again.",
	}, {
		ID:       "state-in-cache",
		Question: Other,
		Severity: Warning,
		effort:   needsEdit,
		check:    checkState,
		Why:      "The graph is lost when the cache is cleared or the version changes.",
	}, {
		ID:         "inline-secret",
		Question:   Other,
		Severity:   Error,
		effort:     needsLookup,
		checksText: true,
		check:      checkSecrets,
		Why:        "Config files get committed, synced and pasted, and the credential goes with them.",
	}, {
		ID:       "broad-root",
		Question: Other,
		Severity: Warning,
		effort:   needsEdit,
		check:    checkRoots,
		Why:      "The agent, and any text that steers it, can read and overwrite your keys and shell profiles.",
	}, {
		ID:         ruleSyntax,
		Question:   Other,
		Severity:   Error,
		effort:     needsEdit,
		checksText: true,
		check:      checkSyntax,
		Why:        "The client may not start the server, or not as the file means it to.",
	}, {
		ID:         "defined-differently",
		Question:   Other,
		Severity:   Warning,
		effort:     needsEdit,
		checksText: true,
		check:      checkRival,
		Why:        "Each client runs something else under one name, and no lock can approve both.",
	}, {
		ID:          "legacy-only",
		Question:    Other,
		Severity:    Note,
		effort:      needsRelease,
		aboutServer: true,
		check:       checkRevision,
		Why:         "A client that speaks only the current revision cannot use the server.",
	}, {
		ID:          "hidden-text",
		Question:    Other,
		Severity:    Warning,
		effort:      needsRelease,
		aboutServer: true,
		check:       checkHiddenText,
		Why:         "The model reads characters that a person who reviews the text cannot see.",
	}}
}
