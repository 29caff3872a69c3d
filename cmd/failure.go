package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// Exit codes.
const (
	exitOK           = 0
	exitRefused      = 1 // the server said no
	exitUsage        = 2 // the command line or an input file is wrong
	exitBroken       = 3 // the server could not be reached, died, or broke the protocol
	exitTimeout      = 4
	exitUnauthorized = 5
	exitFindings     = 6   // drift, or what an audit found
	exitSignal       = 128 // plus the signal's number
)

// leastExit combines the exit codes of several servers or steps.
func leastExit(a, b int) int {
	if a == exitOK || b == exitOK {
		return max(a, b)
	}
	return min(a, b)
}

// failure is an error as the user gets it.
type failure struct {
	exit       int
	kind       string // "error.kind" under --json
	message    string
	hints      []string
	rpc        *jsonrpc.Error
	exitStatus *int
	stderr     []string
	answered   bool // stdout has the result, so --json adds no error object
}

func (f *failure) Error() string { return f.message }

func usagef(format string, values ...any) error {
	return &failure{exit: exitUsage, kind: "usage", message: fmt.Sprintf(format, values...)}
}

// withHint adds what to try next. Empty hints are dropped.
func withHint(err error, hints ...string) error {
	explained := explain(err)
	explained.hints = slices.DeleteFunc(slices.Concat(explained.hints, hints), func(hint string) bool { return hint == "" })
	return &explained
}

// afterAnswer marks an error that came once stdout had the result. nil stays nil.
func afterAnswer(err error) error {
	if err == nil {
		return nil
	}
	explained := explain(err)
	explained.answered = true
	return &explained
}

// signalError is why a command was interrupted.
type signalError struct{ signal os.Signal }

func (e *signalError) Error() string {
	if e.signal == os.Interrupt {
		return "interrupted"
	}
	return e.signal.String()
}

// explain is the one table from errors to exit codes and hints.
func explain(err error) failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return *known
	}
	f := failure{exit: exitBroken, kind: "protocol", message: err.Error()}
	f.rpc, _ = errors.AsType[*jsonrpc.Error](err)
	set := func(exit int, kind string, hints ...string) { f.exit, f.kind, f.hints = exit, kind, hints }

	var (
		signal    *signalError
		file      *textfile.Error
		start     *transport.StartError
		exit      *transport.ExitError
		store     *oauth.StoreError
		auth      *oauth.Error
		connect   *transport.ConnectError
		reply     *transport.ReplyError
		input     *session.UnsupportedInputError
		timeout   *session.TimeoutError
		tooLarge  *jsonrpc.TooLargeError
		revision  *session.RevisionError
		handshake *session.HandshakeError
	)
	switch { // one error may wrap another, so the order matters
	case errors.As(err, &signal):
		number, _ := signal.signal.(syscall.Signal)
		set(exitSignal+int(number), "interrupted")
	case errors.As(err, &file):
		set(exitUsage, "usage")
		if file.Fix != "" {
			f.hints = []string{file.Fix}
		}
	case errors.As(err, &start):
		set(exitBroken, "start", startHint(start))
	case errors.As(err, &exit):
		set(exitBroken, "exited", exitHint(exit))
		f.exitStatus, f.stderr = &exit.Status, exit.Stderr
	case errors.As(err, &store):
		set(exitUsage, "usage", "mend it, or move it away and log in again")
		f.message = store.Error()
	case errors.As(err, &auth):
		return explainAuth(auth)
	case errors.As(err, &connect):
		return explainConnect(connect)
	case errors.As(err, &reply):
		return explainReply(reply)
	case errors.As(err, &input):
		set(exitRefused, "input")
		if input.Feature == "" {
			f.hints = capabilityHints(input.Method)
		}
	case errors.As(err, &timeout):
		set(exitTimeout, "timeout", timeoutHint(timeout))
		f.stderr = timeout.Stderr
	case errors.As(err, &tooLarge):
		set(exitBroken, "protocol", "raise the limit with --max-message")
	case errors.As(err, &revision):
		set(exitBroken, "protocol", revisionHint(revision))
	case errors.As(err, &handshake), f.rpc == nil:
		set(exitBroken, "protocol", "--trace shows every message")
	default:
		set(exitRefused, "rpc", rpcHints(f.rpc)...)
		f.message = "the server answered with " + f.rpc.Error()
	}
	return f
}

func timeoutHint(e *session.TimeoutError) string {
	if e.Wait == 0 {
		return "--timeout caps a server's whole run; raise it if the work takes longer"
	}
	return "give it longer with --wait, or see what it is doing with -v and --trace"
}

func revisionHint(e *session.RevisionError) string {
	if len(e.Wanted) < len(session.Revisions()) {
		return "leave --protocol out, and the revision is detected"
	}
	return "mcpcall speaks " + strings.Join(session.Revisions(), ", ")
}

func rpcHints(e *jsonrpc.Error) []string {
	const capabilityMissing, urlRequired = -32021, -32042
	switch e.Code {
	case jsonrpc.CodeInternalError:
		return []string{"-v shows the server's own log"}
	case capabilityMissing:
		return capabilityHints(e.Data)
	case urlRequired:
		var hints []string
		for _, link := range gjson.Get(e.Data, "elicitations.#.url").Array() {
			hints = append(hints, "open "+link.Str+" and then try again")
		}
		return hints
	}
	return nil
}

// capabilityHints names the flags that offer what text asks for.
func capabilityHints(text string) []string {
	var hints []string
	if strings.Contains(text, "sampling") {
		hints = append(hints, "offer sampling with --sample-reply TEXT")
	}
	if strings.Contains(text, "roots") {
		hints = append(hints, "offer a root with --root DIR")
	}
	return hints
}
