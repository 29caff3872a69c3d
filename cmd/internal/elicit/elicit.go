// Package elicit answers what a server asks of its client during a request:
// elicitation from --answer or a person, and roots and sampling from flags.
package elicit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// maxUnaccepted bounds the questions of one request that are not accepted.
const maxUnaccepted = 100

// action is how a question is answered as a whole.
type action string

const (
	accept  action = "accept"
	decline action = "decline"
	cancel  action = "cancel"
)

func (a action) result() string { return `{"action":"` + string(a) + `"}` }

// LineReader returns the next line that a person types.
type LineReader func(context.Context) (string, error)

// Options are the answers that a server can get.
type Options struct {
	Answers     arguments.Assignments
	Roots       []session.Root
	SampleReply *string    // nil offers no sampling
	ReadLine    LineReader // nil where nobody can be asked
}

// Roots returns the roots that stand for folders.
func Roots(dirs []string) ([]session.Root, error) {
	var roots []session.Root
	for _, dir := range dirs {
		absolute, err := filepath.Abs(dir)
		info, statErr := os.Stat(dir)
		if err != nil || statErr != nil || !info.IsDir() {
			return nil, failure.Usagef("--root %s: no such folder", dir)
		}
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
		roots = append(roots, session.Root{URI: address.String(), Name: filepath.Base(absolute)})
	}
	return roots, nil
}

// Responder answers the questions of one server.
type Responder struct {
	options Options
	streams *render.Streams
	secrets *secret.Masker
	server  string // who the person is told is asking

	isInDoubt atomic.Bool
	asking    sync.Mutex // held while a question is answered, so that prompts do not mix

	mu         sync.Mutex     // guards the fields below, which are about the current request
	cancelled  []string       // the questions that had no answer
	unanswered *failure.Error // what they lacked
	refused    []string       // the questions that the user said no to
	opened     []string       // the requests to open a page that were accepted
	hints      []string       // how to offer what else the server asked for
}

// New returns a Responder that prompts on stderr.
func New(streams *render.Streams, secrets *secret.Masker, server string, options Options) *Responder {
	return &Responder{options: options, streams: streams, secrets: secrets, server: server}
}

// Input returns the callbacks for a session.
func (r *Responder) Input() session.Input {
	return session.Input{
		Elicit:        r.elicit,
		Roots:         r.options.Roots,
		SampleReply:   r.options.SampleReply,
		OnUnsupported: r.noteUnsupported,
	}
}

func (r *Responder) noteUnsupported(method string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, hint := range failure.CapabilityHints(method) {
		if !slices.Contains(r.hints, hint) {
			r.hints = append(r.hints, hint)
		}
	}
}

// TakeHints names the flags that would have answered what was asked during the
// last request. They are worth showing only if it failed.
func (r *Responder) TakeHints() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	hints := r.hints
	r.hints = nil
	return hints
}

// FinishRequest takes a request's error, and returns its true outcome: it failed
// if a question went unanswered, although servers often call that a success.
func (r *Responder) FinishRequest(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	unanswered := r.unanswered
	r.unanswered = nil
	r.cancelled = nil
	r.refused = nil
	r.opened = nil
	switch {
	case unanswered == nil || errors.Is(err, unanswered):
		return err
	case err == nil:
		return failure.AfterAnswer(unanswered)
	}
	explained := failure.Explain(err)
	explained.Hints = append([]string{unanswered.Message}, unanswered.Hints...)
	if explained.Exit == failure.ExitRefused {
		explained.Exit = unanswered.Exit
	}
	return explained
}

// elicit returns the result for the params of an elicitation/create.
func (r *Responder) elicit(ctx context.Context, params gjson.Result) (string, error) {
	r.asking.Lock()
	defer r.asking.Unlock()
	message := params.Get("message").String()
	if err := r.checkNotRefused(params.Raw, message); err != nil {
		return "", err
	}
	form := schema.New(params.Get("requestedSchema"))
	fields := form.Properties()
	isURL := params.Get("mode").Str == "url"
	page := message + " " + params.Get("url").Str
	if isURL && r.hasOpened(page) { // the server asks until the person has finished there
		return accept.result(), nil
	}
	if isURL {
		fields = nil
		r.streams.Note(render.Line(r.server) + " asks you to open a page: " + render.Prose(message) + "\n" +
			"  " + render.Line(params.Get("url").Str) + "\n")
	} else if r.canAsk() {
		r.streams.Note(render.Line(r.server) + " asks: " + render.Prose(message) + "\n")
	}
	chosen, content, err := r.answer(ctx, fields)
	err = cmp.Or(form.Err(), err)
	switch {
	case err != nil:
		return r.cancelQuestion(params.Raw, message, err)
	case chosen != accept:
		r.noteRefused(params.Raw)
		return chosen.result(), nil
	case isURL:
		r.noteOpened(page)
		return accept.result(), nil
	}
	return `{"action":"accept","content":` + content.String() + "}", nil
}

func (r *Responder) hasOpened(page string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.opened, page)
}

func (r *Responder) noteOpened(page string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened = append(r.opened, page)
}

func (r *Responder) noteRefused(question string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refused = append(r.refused, question)
}

// checkNotRefused ends a request whose server keeps asking after a refusal.
func (r *Responder) checkNotRefused(question, message string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.refused)+len(r.cancelled) >= maxUnaccepted:
		r.unanswered = failure.Explain(fmt.Errorf(
			"the server goes on asking after %d questions that were not accepted, which is the limit", maxUnaccepted))
	case slices.Contains(r.refused, question):
		r.unanswered = noAnswer("the server asks " + jsonrpc.Quote(message) + " again after it was refused").
			WithHint("it goes on only if that question is accepted")
	default:
		return nil
	}
	return r.unanswered
}

// cancelQuestion notes why a question has no answer, and returns the result that
// says so. A server that asks it again gets an error, or it would ask for ever.
func (r *Responder) cancelQuestion(question, message string, cause error) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.cancelled, question) {
		return "", r.unanswered
	}
	explained := failure.Explain(cause)
	explained.Message = "cancelled the server's question " + jsonrpc.Quote(message) + ": " + explained.Message
	if r.unanswered != nil {
		explained.Hints = slices.Concat(r.unanswered.Hints, explained.Hints)
	}
	r.unanswered = explained
	r.cancelled = append(r.cancelled, question)
	return cancel.result(), nil
}

func noAnswer(reason string) *failure.Error { return failure.Refused(failure.Input, reason) }
