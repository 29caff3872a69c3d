package failure

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// Explain is the one table from errors to exit codes, kinds and hints. The
// caller may change what it returns.
func Explain(err error) *Error {
	_, isAuth := errors.AsType[*oauth.Error](err) // it may wrap an Error, and says where the login stopped
	if known, ok := errors.AsType[*Error](err); ok && !isAuth {
		explained := *known
		return &explained
	}
	rpc, _ := errors.AsType[*jsonrpc.Error](err)
	as := func(exit int, kind Kind, hints ...string) *Error {
		explained := &Error{Exit: exit, Kind: kind, Message: err.Error(), RPC: rpc}
		return explained.WithHint(hints...)
	}

	var (
		signal    *SignalError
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
	switch { // One error may wrap another, so the order matters.
	case errors.As(err, &signal):
		number, _ := signal.Signal.(syscall.Signal)
		return as(ExitSignal+int(number), Interrupted)
	case errors.As(err, &file):
		return as(ExitUsage, Usage, file.Fix)
	case errors.As(err, &start):
		return as(ExitBroken, Start, startHint(start))
	case errors.As(err, &exit):
		explained := as(ExitBroken, Exited, exitHint(exit))
		explained.ExitStatus = &exit.Status
		explained.Stderr = exit.Stderr
		return explained
	case errors.As(err, &store):
		explained := as(ExitUsage, Usage, storeHint(store))
		explained.Message = store.Error()
		return explained
	case errors.As(err, &auth):
		return explainAuth(auth)
	case errors.As(err, &connect):
		return explainConnect(connect)
	case errors.As(err, &reply):
		return explainReply(reply)
	case errors.As(err, &input):
		return as(ExitRefused, Input, inputHints(input)...)
	case errors.Is(err, session.ErrTaskCancelled), errors.Is(err, session.ErrTaskFailed):
		return as(ExitRefused, Tool)
	case errors.As(err, &timeout):
		explained := as(ExitTimeout, Timeout, timeoutHint(timeout))
		explained.Stderr = timeout.Stderr
		return explained
	case errors.Is(err, transport.ErrCompression):
		return as(ExitBroken, Protocol, `ask for no compression with -H "Accept-Encoding: identity"`)
	case errors.As(err, &tooLarge):
		return as(ExitBroken, Protocol, "raise the limit with --max-message")
	case errors.As(err, &revision):
		return as(ExitBroken, Protocol, revisionHint(revision))
	case errors.As(err, &handshake), rpc == nil:
		return as(ExitBroken, Protocol, "--trace shows every message")
	}
	explained := as(ExitRefused, RPC, rpcHints(rpc)...)
	explained.Message = "the server answered with " + rpc.Error()
	return explained
}

func inputHints(e *session.UnsupportedInputError) []string {
	if e.Feature != "" {
		return nil
	}
	return CapabilityHints(e.Method)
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
		return CapabilityHints(e.Data)
	case urlRequired:
		var hints []string
		for _, link := range gjson.Get(e.Data, "elicitations.#.url").Array() {
			hints = append(hints, "open "+link.Str+" and then try again")
		}
		return hints
	}
	return nil
}

// CapabilityHints names the flags that offer the client capabilities that text mentions.
func CapabilityHints(text string) []string {
	var hints []string
	if strings.Contains(text, "sampling") {
		hints = append(hints, "offer sampling with --sample-reply TEXT")
	}
	if strings.Contains(text, "roots") {
		hints = append(hints, "offer a root with --root DIR")
	}
	if strings.Contains(text, "io.modelcontextprotocol/tasks") {
		hints = append(hints, "it runs only as a task, which takes revision "+session.CurrentRevision+" and no --as")
	}
	return hints
}

// storeHint does not advise giving up a token store that is only short of room.
func storeHint(e *oauth.StoreError) string {
	_, isFile := errors.AsType[*fs.PathError](e.Err)
	_, isRename := errors.AsType[*os.LinkError](e.Err)
	if isFile || isRename {
		return "free some disk space, or let mcpcall replace the files in that folder, and try again"
	}
	return "mend it, or move it away and log in again"
}
