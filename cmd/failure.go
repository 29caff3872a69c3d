package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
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

	if e, ok := errors.AsType[*signalError](err); ok {
		number, _ := e.signal.(syscall.Signal)
		set(exitSignal+int(number), "interrupted")
	} else if e, ok := errors.AsType[*textfile.Error](err); ok {
		set(exitUsage, "usage")
		if e.Fix != "" {
			f.hints = []string{e.Fix}
		}
	} else if e, ok := errors.AsType[*transport.StartError](err); ok {
		set(exitBroken, "start", startHint(e))
	} else if e, ok := errors.AsType[*transport.ExitError](err); ok {
		set(exitBroken, "exited", exitHint(e))
		f.exitStatus, f.stderr = &e.Status, e.Stderr
	} else if e, ok := errors.AsType[*oauth.StoreError](err); ok {
		set(exitUsage, "usage", "mend it, or move it away and log in again")
		f.message = e.Error()
	} else if e, ok := errors.AsType[*oauth.Error](err); ok {
		f = explainAuth(e)
	} else if e, ok := errors.AsType[*transport.ConnectError](err); ok {
		f = explainConnect(e)
	} else if e, ok := errors.AsType[*transport.ReplyError](err); ok {
		f = explainReply(e)
	} else if e, ok := errors.AsType[*session.UnsupportedInputError](err); ok {
		set(exitRefused, "input")
		if e.Feature == "" {
			f.hints = capabilityHints(e.Method)
		}
	} else if e, ok := errors.AsType[*session.TimeoutError](err); ok {
		set(exitTimeout, "timeout", "give it longer with --wait, or see what it is doing with -v and --trace")
		if f.stderr = e.Stderr; e.Wait == 0 {
			f.hints = []string{"--timeout caps a server's whole run; raise it if the work takes longer"}
		}
	} else if _, ok := errors.AsType[*jsonrpc.TooLargeError](err); ok {
		set(exitBroken, "protocol", "raise the limit with --max-message")
	} else if e, ok := errors.AsType[*session.RevisionError](err); ok {
		set(exitBroken, "protocol", "mcpcall speaks "+strings.Join(session.Revisions(), ", "))
		if len(e.Wanted) < len(session.Revisions()) {
			f.hints = []string{"leave --protocol out, and the revision is detected"}
		}
	} else if _, ok := errors.AsType[*session.HandshakeError](err); ok || f.rpc == nil {
		set(exitBroken, "protocol", "--trace shows every message")
	} else {
		set(exitRefused, "rpc")
		f.message = "the server answered with " + f.rpc.Error()
		f.hints = rpcHints(f.rpc)
	}
	return f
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

func startHint(e *transport.StartError) string {
	switch {
	case errors.Is(e.Err, exec.ErrNotFound) && strings.Contains(e.Name, " "):
		return "the command and its arguments are separate words; leave out the quotes around them"
	case errors.Is(e.Err, exec.ErrNotFound):
		return notFoundHint(e.Name)
	case errors.Is(e.Err, fs.ErrPermission), errors.Is(e.Err, syscall.ENOEXEC):
		return "start a script through its interpreter (node, python), or give it a #! line and chmod +x"
	case errors.Is(e.Err, fs.ErrNotExist):
		return "check the working directory, and the script's #! line: its interpreter must exist, and it must not end in CRLF"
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
	if origin := map[string]string{"npx": "Node.js", "node": "Node.js", "uvx": "uv", "uv": "uv", "bunx": "Bun", "docker": "Docker"}[name]; origin != "" {
		return name + " comes with " + origin + "; install that, or add it to PATH"
	}
	return "install it, add its folder to PATH, or give its path (./" + name + " for one in this folder)"
}
