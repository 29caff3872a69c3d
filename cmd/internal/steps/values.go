package steps

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

const savedKey = "$saved"

// Saved holds, as JSON text, the values that steps have saved.
type Saved map[string]string

// variable is a variable of the environment that a step uses.
type variable struct {
	name       string
	hasDefault bool
}

// placeholder finds {{name}}, ${NAME} and ${NAME:-default} in JSON text, where they can only
// stand in a string. It does not see one whose first character is written as an escape.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{ *([^{}"\\]*[^{}"\\ ]) *\}\}|\$\{(?:env:)?([A-Za-z_]\w*)(:-(?:[^}"\\]|\\.)*)?\}`)
})

// checkReferences refuses a step that uses a value before it is saved, and notes its variables.
func (p *parser) checkReferences(step *Step, fields jsonrpc.Object) *textfile.Error {
	const fix = `an earlier step saves a value with "save":{"NAME":"PATH"}`
	text := step.input + fields.Get("expect") + step.answer
	if _, err := substitute(text, p.saved); err != nil {
		return &textfile.Error{Cause: err.Error(), Fix: fix}
	}
	text += fields.Get("save")
	if !strings.Contains(text, "{{") && !strings.Contains(text, "${") {
		return nil
	}
	for _, found := range placeholder().FindAllStringSubmatch(text, -1) {
		_, isSaved := p.saved[found[1]]
		switch {
		case !p.isVersion2:
			isMeant := isSaved && found[1] != "" || os.Getenv(found[2]) != ""
			if isMeant && p.warn != nil {
				const format = `%s, line %d: %s is plain text here; for its value, start the file with {"version":2}`
				p.warn(fmt.Sprintf(format, p.objects.File, step.Line, found[0]))
				p.warn = nil
			}
		case strings.Contains(found[3], "${"), strings.Contains(found[3], "{{"):
			return &textfile.Error{Cause: "the default of " + found[2] + " holds another value", Fix: "write plain text there"}
		case found[2] != "":
			step.variables = append(step.variables, variable{name: found[2], hasDefault: found[3] != ""})
		case !isSaved:
			return &textfile.Error{Cause: unsavedError(found[1]).Error(), Fix: fix + `; for a plain {{ write \u007b{`}
		}
	}
	return nil
}

// checkVariables is apart from parsing, since the steps of a server that is left out need none of theirs.
func checkVariables(file string, steps ...Step) error {
	for _, step := range steps {
		for _, used := range step.variables {
			if _, isSet := os.LookupEnv(used.name); !isSet && !used.hasDefault {
				return &textfile.Error{
					File:  file,
					Line:  step.Line,
					Cause: "the variable " + used.name + " is not set",
					Fix:   "export it, or write ${" + used.name + `:-DEFAULT}; for a plain ${ write \u0024{`,
				}
			}
		}
	}
	return nil
}

// Input returns the step's args or params, with saved values and variables filled in.
func (s Step) Input(saved Saved) (string, error) { return s.fill(s.input, saved) }

// Forget drops what the step is about to save, so that after a failure no later
// step goes on with an older value.
func (s Step) Forget(saved Saved) {
	for _, each := range s.save {
		delete(saved, each.name)
	}
}

// fill puts values into JSON text. Interpolating comes first, so that a server
// cannot read a variable by having "${TOKEN}" saved.
func (s Step) fill(text string, saved Saved) (string, error) {
	text, err := s.interpolate(text, saved, false)
	if err != nil {
		return "", err
	}
	return substitute(text, saved)
}

// fillString is fill for a JSON string, and returns what that says.
func (s Step) fillString(quoted string, saved Saved) (string, error) {
	quoted, err := s.interpolate(quoted, saved, false)
	return gjson.Parse(quoted).Str, err
}

// fillRegex is fillString for a regular expression, in which a value matches only itself.
func (s Step) fillRegex(quoted string, saved Saved) (*regexp.Regexp, error) {
	filled, err := s.interpolate(quoted, saved, true)
	if err != nil {
		return nil, err
	}
	if filled == `""` { // which matches every text
		return nil, errors.New("nothing to look for, since that is empty")
	}
	pattern, err := regexp.Compile(gjson.Parse(filled).Str)
	if err != nil { // its own message would quote the values, which may be secrets
		return nil, fmt.Errorf("%s is no regular expression once its values are filled in", quoted)
	}
	return pattern, nil
}

func (s Step) interpolate(text string, saved Saved, isRegex bool) (filled string, err error) {
	if !s.isVersion2 || !strings.Contains(text, "{{") && !strings.Contains(text, "${") {
		return text, nil
	}
	filled = placeholder().ReplaceAllStringFunc(text, func(match string) string {
		found := placeholder().FindStringSubmatch(match)
		value, isSaved := saved[found[1]]
		switch {
		case found[2] != "":
			value = cmp.Or(os.Getenv(found[2]), gjson.Parse(`"`+strings.TrimPrefix(found[3], ":-")+`"`).Str)
		case !isSaved:
			err = unsavedError(found[1])
		default:
			value = plain(value)
		}
		if isRegex {
			value = regexp.QuoteMeta(value)
		}
		quoted := jsonrpc.Quote(value)
		return quoted[1 : len(quoted)-1]
	})
	return filled, err
}

// plain returns what a JSON string says, and any other value as it is written.
func plain(value string) string {
	if strings.HasPrefix(value, `"`) {
		return gjson.Parse(value).Str
	}
	return value
}

func unsavedError(name string) error { return fmt.Errorf("no earlier step has saved %q", name) }

// substitute replaces each {"$saved":NAME} in JSON text without white space.
// There a quote after { or , and before $ can only open a string.
func substitute(text string, saved Saved) (string, error) {
	const key = `"` + savedKey + `":`
	if !strings.Contains(text, key) {
		return text, nil
	}
	misused := fmt.Errorf(`a saved value is used as {%s"NAME"}, with no other key`, key)
	if strings.Contains(text, ","+key) {
		return "", misused
	}
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{"+key)
		filled.WriteString(before)
		if !found {
			return filled.String(), nil
		}
		if rest[0] != '"' {
			return "", misused
		}
		name := gjson.Parse(rest)
		text, found = strings.CutPrefix(rest[len(name.Raw):], "}")
		if !found {
			return "", misused
		}
		value, found := saved[name.Str]
		if !found {
			return "", unsavedError(name.Str)
		}
		filled.WriteString(value)
	}
}
