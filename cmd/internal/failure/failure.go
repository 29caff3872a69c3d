// Package failure turns any error into what the user gets: an exit code, a
// kind, a message, and hints on what to try next.
package failure

import (
	"fmt"
	"os"
	"slices"

	"mcpcall/jsonrpc"
)

// Exit codes.
const (
	ExitOK           = 0
	ExitRefused      = 1 // the server said no
	ExitUsage        = 2 // the command line or an input file is wrong
	ExitBroken       = 3 // the server could not be reached, died, or broke the protocol
	ExitTimeout      = 4
	ExitUnauthorized = 5
	ExitFindings     = 6   // drift, or what an audit found
	ExitSignal       = 128 // plus the signal's number
)

// CombineExits returns the exit code for two servers or steps together: the
// smaller one, unless that is success.
func CombineExits(a, b int) int {
	if a == ExitOK || b == ExitOK {
		return max(a, b)
	}
	return min(a, b)
}

// Kind is the value of "error.kind" under --json.
type Kind string

// The kinds of failure.
const (
	Usage       Kind = "usage"       // the command line or an input file is wrong
	Start       Kind = "start"       // the server's command could not be started
	Exited      Kind = "exited"      // the server's process ended
	Connect     Kind = "connect"     // DNS, TCP, TLS or a proxy failed
	Session     Kind = "session"     // a held session is missing, or has ended
	HTTP        Kind = "http"        // an HTTP response held no answer
	Auth        Kind = "auth"        // a credential is missing or was refused
	Protocol    Kind = "protocol"    // the server broke the protocol
	Timeout     Kind = "timeout"     // --wait or --timeout ran out
	Interrupted Kind = "interrupted" // mcpcall got a signal
	RPC         Kind = "rpc"         // the server answered with a JSON-RPC error
	Tool        Kind = "tool"        // a tool reported an error, or does not exist
	Input       Kind = "input"       // a server's question had no answer
	NoMatch     Kind = "no-match"    // --get found nothing
	Step        Kind = "step"        // a step did not get what it expects
)

// Error is an error as the user gets it. Nothing in it is masked or escaped yet.
type Error struct {
	Exit    int
	Kind    Kind
	Message string // "" where the cause has been printed already
	Hints   []string

	RPC        *jsonrpc.Error
	ExitStatus *int        // of the server's process
	Stderr     []string    // the server's last lines
	Steps      []LoginStep // of a login, which stopped at the last

	// Answered says that stdout has the result, so --json adds no error object.
	Answered bool
}

func (e *Error) Error() string { return e.Message }

// Usagef returns an error in the command line.
func Usagef(format string, values ...any) *Error {
	return &Error{Exit: ExitUsage, Kind: Usage, Message: fmt.Sprintf(format, values...)}
}

// Refused returns an error for a server that works, but did not do what was asked.
func Refused(kind Kind, message string) *Error {
	return &Error{Exit: ExitRefused, Kind: kind, Message: message}
}

// WithHint returns a copy of e that also says what to try. Empty hints are dropped.
func (e *Error) WithHint(hints ...string) *Error {
	hinted := *e
	hinted.Hints = slices.DeleteFunc(slices.Concat(e.Hints, hints), func(hint string) bool {
		return hint == ""
	})
	return &hinted
}

// AfterAnswer marks an error that came once stdout had the result. nil stays nil.
func AfterAnswer(err error) error {
	if err == nil {
		return nil
	}
	explained := Explain(err)
	explained.Answered = true
	return explained
}

// SignalError is the cause of a context that a signal has cancelled.
type SignalError struct{ Signal os.Signal }

func (e *SignalError) Error() string {
	if e.Signal == os.Interrupt {
		return "interrupted"
	}
	return e.Signal.String()
}
