package elicit

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// actionKey is the --answer that answers a whole question, unless its form has a
// field of that name.
const actionKey = "action"

// Lines returns a LineReader for a terminal.
func Lines(terminal io.Reader) LineReader {
	typed := bufio.NewReader(terminal)
	return func(ctx context.Context) (string, error) {
		return textfile.Interruptibly(ctx, func() (string, error) { return typed.ReadString('\n') })
	}
}

func (r *Responder) canAsk() bool { return r.options.ReadLine != nil }

// answer returns the action for a question, and the values of its fields.
func (r *Responder) answer(ctx context.Context, fields []schema.Property) (action, jsonrpc.Object, error) {
	given, err := r.givenAction(fields)
	doubt := r.checkDoubt(fields, given)
	switch {
	case err != nil || given == decline || given == cancel:
		return given, nil, err
	case doubt != nil:
		return "", nil, doubt
	case len(fields) > 0:
		content, err := r.fill(ctx, fields)
		return accept, content, err
	case given == accept:
		return accept, nil, nil
	}
	chosen, err := r.confirm(ctx)
	return chosen, nil, err
}

// givenAction returns what --answer action=... says, or "".
func (r *Responder) givenAction(fields []schema.Property) (action, error) {
	answer, found := r.options.Answers.Find(actionKey)
	isField := slices.ContainsFunc(fields, func(field schema.Property) bool { return field.Name == actionKey })
	if !found || isField {
		return "", nil
	}
	value, _ := answer.JSON(schema.Schema{}) // without a schema it cannot fail
	given := action(gjson.Parse(value).Str)
	if given != accept && given != decline && given != cancel {
		return "", failure.Usagef("--answer %s takes accept, decline or cancel", actionKey)
	}
	return given, nil
}

// confirm answers a question without fields. Accepting one is a yes, which is
// never given on the user's behalf.
func (r *Responder) confirm(ctx context.Context) (action, error) {
	if !r.canAsk() {
		return "", noAnswer("it needs a yes or a no").
			WithHint("add --answer " + actionKey + "=accept, or --answer " + actionKey + "=decline")
	}
	reply, err := r.prompt(ctx, "accept? [y/N]")
	if strings.HasPrefix(strings.ToLower(reply), "y") {
		return accept, err
	}
	return decline, err
}

// fill returns the values of a form's fields.
func (r *Responder) fill(ctx context.Context, fields []schema.Property) (jsonrpc.Object, error) {
	if err := r.options.Answers.CheckSpelling(fields); err != nil {
		return nil, err
	}
	var content jsonrpc.Object
	var missing, flags []string
	for _, field := range fields {
		value, err := r.fieldValue(ctx, field)
		preset := field.Schema.Keyword("default")
		switch {
		case err != nil:
			return nil, err
		case value != "":
			r.warnOfViolation(field, value)
			content = append(content, jsonrpc.Member{Name: field.Name, Value: value})
		case preset.Type != gjson.Null:
			content = append(content, jsonrpc.Member{Name: field.Name, Value: jsontext.Compact(preset.Raw)})
		case field.Required:
			missing = append(missing, field.Name+" ("+field.Schema.TypeText()+")")
			flags = append(flags, "--answer", field.Name+"=VALUE")
		}
	}
	if len(missing) > 0 {
		return nil, noAnswer("it needs " + strings.Join(missing, ", ")).WithHint("add " + render.ShellLine(flags))
	}
	return content, nil
}

// warnOfViolation leaves the value out of its warning, since it may be a secret.
func (r *Responder) warnOfViolation(field schema.Property, value string) {
	if violation, _ := schema.Validate(jsontext.Parse(field.Schema.Raw), value); violation != nil {
		message := "the answer for " + field.Name + " is sent as given, but is outside its schema: "
		r.streams.Warn(r.secrets.Redact(message + strings.Join(factsOf(field), "; ")))
	}
}

func factsOf(field schema.Property) []string {
	return append([]string{field.Schema.TypeText()}, field.Schema.Constraints()...)
}

// fieldValue returns a field's JSON from --answer, or else from the person, or "".
func (r *Responder) fieldValue(ctx context.Context, field schema.Property) (string, error) {
	if answer, found := r.options.Answers.Find(field.Name); found {
		value, err := answer.JSON(field.Schema)
		if err != nil {
			return "", failure.Usagef("--answer %s: %v", field.Name, err)
		}
		return value, nil
	}
	if r.canAsk() {
		return r.ask(ctx, field)
	}
	return "", nil
}

// ask returns a field's value as JSON, or "" where Enter skips it.
func (r *Responder) ask(ctx context.Context, field schema.Property) (string, error) {
	facts := factsOf(field)
	if !field.Required {
		facts = append(facts, "optional")
	}
	if description := field.Schema.Keyword("description").Str; description != "" {
		r.streams.Note("  " + r.streams.ErrStyle.Dim(render.Prose(description)) + "\n")
	}
	maySkip := !field.Required || field.Schema.Keyword("default").Type != gjson.Null
	for {
		reply, err := r.prompt(ctx, field.Name+" ("+strings.Join(facts, "; ")+"):")
		if err != nil || reply == "" && maySkip {
			return "", err
		}
		if reply == "" {
			r.streams.Note("  this one is required; Ctrl-D cancels\n")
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
		r.streams.Note("  " + render.Line(err.Error()) + "\n")
	}
}

func (r *Responder) prompt(ctx context.Context, label string) (string, error) {
	r.streams.EndStatus()
	r.streams.Note("  " + render.Line(label) + " ")
	line, err := r.options.ReadLine(ctx)
	if err != nil {
		r.streams.Note("\n")
		return "", noAnswer("no answer was given")
	}
	return strings.TrimSpace(line), nil
}
