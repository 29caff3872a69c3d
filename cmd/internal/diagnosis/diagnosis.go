// Package diagnosis holds the findings of doctor, and the rules that need only a
// server's own words to make them.
package diagnosis

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	// Error is a broken MUST, an exceeded budget, or a tool or a server that an observed
	// or documented client loses.
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Rule is one kind of finding.
type Rule struct {
	ID       string   // as --ignore takes it
	Severity Severity // the worst that its findings have
	Summary  string
}

// Effect is what a finding means for a client.
type Effect int

// The effects, from the least.
const (
	NoEffect  Effect = iota
	Changes          // it works, but the model gets something else
	LosesTool        // the finding's tool
	Fails            // no tool of the server can be used
)

// Finding is one thing that is wrong with a server.
type Finding struct {
	Rule     string
	Severity Severity
	Server   string
	Tool     string // "" if it is about no one tool
	Path     string // a JSON pointer into the tool's definition, or into a message
	// Clients has the ids of those that it affects, as --as takes them. With none, it is about all.
	Clients []string
	Effect  Effect
	// Lost is how many tools LosesTool stands for, where that may be more than one.
	Lost int
	// Evidence starts with "observed", "documented", "reported" or "heuristic", and names
	// the version or the source and its date.
	Evidence string
	// Message names neither the tool nor the client, so that alike findings can stand once.
	Message, Fix string
}
