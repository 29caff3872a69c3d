// Package arguments reads what --args, --arg and --answer give, and builds the
// JSON that is sent.
package arguments

import (
	"os"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
)

// None is the object of a request without arguments.
const None = "{}"

// Reader reads and checks arguments, which is done before any server is started.
type Reader struct {
	Stdin   *Stdin
	Limit   int            // in bytes, for a file or stdin
	Secrets *secret.Masker // learns the secret-looking values
}

// Arguments are the values of --args and --arg.
type Arguments struct {
	object      string
	assignments Assignments
}

// Read takes the value of --args, and those of --arg.
func (r Reader) Read(object string, pairs []string) (Arguments, error) {
	object, err := r.readObject(object)
	if err != nil {
		return Arguments{}, err
	}
	r.Secrets.AddJSON(object)
	assignments, err := r.Assignments("--arg", pairs)
	return Arguments{object, assignments}, err
}

// ReadUntyped is Read for a request without a schema, where KEY=VALUE is a
// string. It returns the JSON object.
func (r Reader) ReadUntyped(object string, pairs []string) (string, error) {
	given, err := r.Read(object, pairs)
	if err != nil {
		return "", err
	}
	return given.JSON(schema.Schema{}, nil)
}

// readObject returns the value of --args without its white space.
func (r Reader) readObject(value string) (string, error) {
	source, text, err := r.load(value)
	if err != nil {
		return "", err
	}
	if syntaxErr := textfile.CheckJSON(source, text); syntaxErr != nil {
		if source == "--args" {
			syntaxErr.Fix = shellFix(value, syntaxErr)
		}
		return "", syntaxErr
	}
	text = jsontext.Compact(text)
	if text[0] == '{' {
		return text, nil
	}
	fix := `wrap it under the parameter's name, as in {"name":...}`
	if strings.HasPrefix(text, `"{`) {
		fix = "it is encoded twice; leave out the outer quotes and the backslashes"
	}
	return "", &textfile.Error{File: source, Cause: "valid JSON, but not an object", Fix: fix}
}

// load returns the text that a value of --args stands for, and what errors call it.
func (r Reader) load(value string) (source, text string, err error) {
	if value == "-" || value == "@-" {
		text, err = r.Stdin.take("--args", r.Limit)
		return "stdin", text, err
	}
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		text, err = textfile.Read(path, r.Limit)
		return path, text, err
	}
	text, err = textfile.Decode("--args", []byte(value))
	return "--args", text, err
}

// shellFix knows the ways in which JSON goes wrong on a command line.
func shellFix(value string, syntaxErr *textfile.Error) string {
	const otherWays = "or use --arg KEY=VALUE or --args @FILE, which need no quotes"
	info, statErr := os.Stat(value)
	switch {
	case strings.TrimSpace(value) == "":
		return "a shell variable may be unset; for no arguments, leave --args out"
	case statErr == nil && !info.IsDir():
		return "to read that file, write --args @" + value
	case strings.HasPrefix(value, "'{"):
		return "this shell passed the single quotes on, as cmd.exe does; write \"{\\\"name\\\":1}\", " + otherWays
	case !strings.HasPrefix(value, "{") && strings.Contains(value, "="):
		return "KEY=VALUE goes with --arg; --args takes a JSON object"
	case syntaxErr.Cause == textfile.CauseBareWord && !strings.Contains(value, `"`):
		example := render.ShellLine([]string{"--args", `{"name":"value"}`})
		return "the shell may have eaten the double quotes; write " + example + ", " + otherWays
	}
	return syntaxErr.Fix
}
