package cmd

import (
	"bufio"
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

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// actionKey is the --answer that settles a whole question, unless its form has
// a field of that name.
const actionKey = "action"

// maxOpenQuestions bounds the questions of one request that are not accepted.
const maxOpenQuestions = 100

// inputOptions are the flags that answer a server's questions.
type inputOptions struct {
	pairs       []string
	rootDirs    []string
	sampleReply optionalText
	neverAsk    bool // stdin is taken, or several servers share the terminal

	answers assignments // from pairs
	roots   []session.Root
}

func (o *inputOptions) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.pairs, "answer", nil, "fill in a field that the server asks for, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&o.rootDirs, "root", nil, "offer `DIR` as a root (repeatable)")
	flags.Var(&o.sampleReply, "sample-reply", "offer sampling, and answer it with `TEXT`")
}

func (a *app) settleInput(o *inputOptions, limit byteSize) error {
	var err error
	if o.answers, err = a.readAssignments("--answer", o.pairs, int(limit)); err != nil {
		return err
	}
	for _, dir := range o.rootDirs {
		absolute, err := filepath.Abs(dir)
		if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
			return usagef("--root %s: no such folder", dir)
		}
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
		o.roots = append(o.roots, session.Root{URI: address.String(), Name: filepath.Base(absolute)})
	}
	return nil
}

// questions answers one server's elicitations.
type questions struct {
	*app
	options *inputOptions
	asker   string // who the person is told is asking

	turn  sync.Mutex // one question at a time; guards typed
	typed *bufio.Reader

	mu        sync.Mutex // guards the fields below
	cancelled []string   // the questions that had no answer
	open      *failure   // what they lacked
	refused   []string   // the questions that the user said no to
	hints     []string   // how to offer what else it asked for
}

func (q *questions) input() session.Input {
	return session.Input{Elicit: q.elicit, Roots: q.options.roots, SampleReply: q.options.sampleReply.text, OnUnsupported: q.noteWanted}
}

func (q *questions) noteWanted(method string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, hint := range capabilityHints(method) {
		if !slices.Contains(q.hints, hint) {
			q.hints = append(q.hints, hint)
		}
	}
}

// takeHints names the flags that would have answered what the last request
// was asked. They are worth showing only if it failed.
func (q *questions) takeHints() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	hints := q.hints
	q.hints = nil
	return hints
}

// judge returns the outcome of a request, given that a question on the way may
// have gone unanswered. A server often calls that a success.
func (q *questions) judge(err error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	open := q.open
	q.open, q.cancelled, q.refused = nil, nil, nil
	switch {
	case open == nil || errors.Is(err, open):
		return err
	case err == nil:
		open.answered = true
		return open
	}
	f := explain(err)
	if f.hints = append([]string{open.message}, open.hints...); f.exit == exitRefused {
		f.exit = open.exit
	}
	return &f
}

func (q *questions) elicit(ctx context.Context, params gjson.Result) (string, error) {
	q.turn.Lock()
	defer q.turn.Unlock()
	message := params.Get("message").String()
	if err := q.checkNotRefused(params.Raw, message); err != nil {
		return "", err
	}
	form := schema.New(params.Get("requestedSchema"))
	fields := form.Properties()
	if link := params.Get("url").Str; params.Get("mode").Str == "url" {
		fields = nil
		q.Note(render.Line(q.asker) + " asks you to open a page: " + render.Prose(message) + "\n  " + render.Line(link) + "\n")
	} else if q.mayAsk() {
		q.Note(render.Line(q.asker) + " asks: " + render.Prose(message) + "\n")
	}
	action, err := q.givenAction(fields)
	var content jsonrpc.Object
	switch {
	case err != nil || action == "decline" || action == "cancel":
	case len(fields) > 0:
		action = "accept"
		content, err = q.fill(ctx, fields)
	case action == "":
		action, err = q.consent(ctx)
	}
	if err = cmp.Or(form.Err(), err); err != nil {
		return q.cancel(params.Raw, message, err)
	}
	if action != "accept" {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.refused = append(q.refused, params.Raw)
	}
	if action != "accept" || params.Get("mode").Str == "url" {
		return `{"action":"` + action + `"}`, nil
	}
	return `{"action":"accept","content":` + content.String() + "}", nil
}

// checkNotRefused ends a request whose server will not take no for an answer.
func (q *questions) checkNotRefused(question, message string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.refused)+len(q.cancelled) >= maxOpenQuestions {
		f := explain(fmt.Errorf("the server goes on asking after %d questions that were not accepted, which is the limit", maxOpenQuestions))
		q.open = &f
		return q.open
	}
	if !slices.Contains(q.refused, question) {
		return nil
	}
	f := explain(unanswered("the server asks "+jsonrpc.Quote(message)+" again after it was refused", "it goes on only if that question is accepted"))
	q.open = &f
	return q.open
}

// cancel notes why a question has no answer, and returns the result that says
// so. A server that asks it again gets an error, or it would ask for ever.
func (q *questions) cancel(question, message string, cause error) (string, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.Contains(q.cancelled, question) {
		return "", q.open
	}
	f := explain(cause)
	f.message = "cancelled the server's question " + jsonrpc.Quote(message) + ": " + f.message
	if q.open != nil {
		f.hints = append(q.open.hints, f.hints...)
	}
	q.open, q.cancelled = &f, append(q.cancelled, question)
	return `{"action":"cancel"}`, nil
}

func unanswered(reason string, hints ...string) error {
	return &failure{exit: exitRefused, kind: "input", message: reason, hints: hints}
}

func (q *questions) mayAsk() bool { return !q.options.neverAsk && q.Interactive() }

func (q *questions) given(key string) (assignment, bool) {
	i := slices.IndexFunc(q.options.answers, func(each assignment) bool { return each.key == key })
	if i < 0 {
		return assignment{}, false
	}
	return q.options.answers[i], true
}

func (q *questions) givenAction(fields []schema.Property) (string, error) {
	answer, found := q.given(actionKey)
	if !found || slices.ContainsFunc(fields, func(field schema.Property) bool { return field.Name == actionKey }) {
		return "", nil
	}
	value, _ := answer.json(schema.Schema{}) // without a schema it cannot fail
	if action := gjson.Parse(value).Str; slices.Contains([]string{"accept", "decline", "cancel"}, action) {
		return action, nil
	}
	return "", usagef("--answer %s takes accept, decline or cancel", actionKey)
}

// consent settles a question without fields. Accepting one is a yes, which is
// never given on the user's behalf.
func (q *questions) consent(ctx context.Context) (action string, err error) {
	if !q.mayAsk() {
		return "", unanswered("it needs a yes or a no", "add --answer "+actionKey+"=accept, or --answer "+actionKey+"=decline")
	}
	reply, err := q.prompt(ctx, "accept? [y/N]")
	if strings.HasPrefix(strings.ToLower(reply), "y") {
		return "accept", err
	}
	return "decline", err
}

// fill takes each field from --answer, then from the person, then from its default.
func (q *questions) fill(ctx context.Context, fields []schema.Property) (jsonrpc.Object, error) {
	var content jsonrpc.Object
	var missing, flags []string
	for _, field := range fields {
		var value string
		var err error
		if answer, found := q.given(field.Name); found {
			if value, err = answer.json(field.Schema); err != nil {
				err = usagef("--answer %s: %v", field.Name, err)
			}
		} else if q.mayAsk() {
			value, err = q.ask(ctx, field)
		}
		switch preset := field.Schema.Keyword("default"); {
		case err != nil:
			return nil, err
		case value != "":
			content = append(content, jsonrpc.Member{Name: field.Name, Value: value})
		case preset.Type != gjson.Null:
			content = append(content, jsonrpc.Member{Name: field.Name, Value: jsontext.Compact(preset.Raw)})
		case field.Required:
			missing = append(missing, field.Name+" ("+field.Schema.TypeText()+")")
			flags = append(flags, "--answer", field.Name+"=VALUE")
		}
	}
	if len(missing) > 0 {
		return nil, unanswered("it needs "+strings.Join(missing, ", "), "add "+render.ShellWords(flags))
	}
	return content, nil
}

// ask returns a field's value as JSON, or "" where Enter leaves it open.
func (q *questions) ask(ctx context.Context, field schema.Property) (string, error) {
	facts := append([]string{field.Schema.TypeText()}, field.Schema.Constraints()...)
	mayStayOpen := !field.Required || field.Schema.Keyword("default").Type != gjson.Null
	if !field.Required {
		facts = append(facts, "optional")
	}
	if description := field.Schema.Keyword("description").Str; description != "" {
		q.Note("  " + q.ErrStyle.Dim(render.Prose(description)) + "\n")
	}
	for {
		reply, err := q.prompt(ctx, field.Name+" ("+strings.Join(facts, "; ")+"):")
		if err != nil || reply == "" && mayStayOpen {
			return "", err
		}
		if reply == "" {
			q.Note("  this one is required; Ctrl-D cancels\n")
			continue
		}
		texts := []string{reply}
		if field.Schema.Items().Exists() && reply[0] != '[' {
			texts = strings.Split(strings.ReplaceAll(reply, ", ", ","), ",")
		}
		value, err := field.Schema.Coerce(texts...)
		if err == nil {
			return value, nil
		}
		q.Note("  " + render.Line(err.Error()) + "\n")
	}
}

func (q *questions) prompt(ctx context.Context, label string) (string, error) {
	if q.typed == nil {
		q.typed = bufio.NewReader(q.In)
	}
	q.EndStatus()
	q.Note("  " + render.Line(label) + " ")
	line, err := interruptibly(ctx, func() (string, error) { return q.typed.ReadString('\n') })
	if err != nil {
		q.Note("\n")
		return "", unanswered("no answer was given")
	}
	return strings.TrimSpace(line), nil
}
