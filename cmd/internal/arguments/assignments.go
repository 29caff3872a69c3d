package arguments

import (
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// Assignment is what was given for one key of --arg or --answer.
type Assignment struct {
	key     string
	literal string   // JSON, from KEY:=JSON
	texts   []string // otherwise; several make an array, if the schema has one
}

// JSON returns the value, typed by its schema.
func (a Assignment) JSON(property schema.Schema) (string, error) {
	if a.literal != "" {
		return a.literal, nil
	}
	return property.Coerce(a.texts...)
}

// Assignments has one Assignment for each key, in the order given.
type Assignments []Assignment

// Find returns what was given for key.
func (all Assignments) Find(key string) (Assignment, bool) {
	if i := all.index(key); i >= 0 {
		return all[i], true
	}
	return Assignment{}, false
}

func (all Assignments) index(key string) int {
	return slices.IndexFunc(all, func(each Assignment) bool { return each.key == key })
}

// Assignments reads the values of flag: KEY=VALUE, KEY:=JSON, KEY=@FILE and KEY=@-.
func (r Reader) Assignments(flag string, pairs []string) (Assignments, error) {
	var all Assignments
	for _, pair := range pairs {
		next, err := r.readPair(flag, pair)
		if err != nil {
			return nil, err
		}
		i := all.index(next.key)
		switch {
		case i < 0:
			all = append(all, next)
		case next.literal == "":
			all[i] = Assignment{key: next.key, texts: append(all[i].texts, next.texts...)}
		default:
			all[i] = next
		}
	}
	return all, nil
}

func (r Reader) readFile(reader, path string) (string, error) {
	if path == "-" {
		return r.Stdin.take(reader, r.Limit)
	}
	return textfile.Read(path, r.Limit)
}

func (r Reader) readPair(flag, pair string) (Assignment, error) {
	if flag == "--arg" && strings.HasPrefix(pair, "{") {
		return Assignment{}, failure.Usagef("--arg takes one KEY=VALUE").WithHint("a JSON object goes with --args")
	}
	key, value, assigns := strings.Cut(pair, "=")
	key, isLiteral := strings.CutSuffix(key, ":")
	if !assigns || key == "" || !utf8.ValidString(pair) {
		return Assignment{}, failure.Usagef("%s takes KEY=VALUE, KEY:=JSON or KEY=@FILE, in UTF-8", flag)
	}
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		text, err := r.readFile(flag+" "+key, path)
		if errors.Is(err, os.ErrNotExist) {
			hint := "@ reads a file; for text that starts with @, write " + render.ShellLine([]string{flag, key + `:="@..."`})
			return Assignment{}, failure.Explain(err).WithHint(hint)
		}
		if err != nil {
			return Assignment{}, err
		}
		value = text
	}
	if !isLiteral {
		r.Secrets.AddJSON(jsonrpc.Quote(key) + ":" + jsonrpc.Quote(value))
		return Assignment{key: key, texts: []string{value}}, nil
	}
	if syntaxErr := textfile.CheckJSON(flag+" "+key, value); syntaxErr != nil {
		return Assignment{}, syntaxErr
	}
	r.Secrets.AddJSON(jsonrpc.Quote(key) + ":" + value)
	return Assignment{key: key, literal: jsontext.Compact(value)}, nil
}
