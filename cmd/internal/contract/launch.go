package contract

import (
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// Launch is how a server is reached. The caller must have masked its secrets.
type Launch struct {
	Transport         string
	Command           []string
	URL, Dir, EnvFile string
	Env, Headers      []string // names only
	// Digests stand for values, by a key such as env.NAME, headers.NAME or fields.NAME.
	Digests map[string]string
}

// Equal is far quicker than a diff, but is false for names in another order.
func (l Launch) Equal(other Launch) bool {
	return l.Transport == other.Transport &&
		l.URL == other.URL &&
		l.Dir == other.Dir &&
		l.EnvFile == other.EnvFile &&
		slices.Equal(l.Command, other.Command) &&
		slices.Equal(l.Env, other.Env) &&
		slices.Equal(l.Headers, other.Headers) &&
		maps.Equal(l.Digests, other.Digests)
}

// text returns the launch as a JSON object without its empty fields.
func (l Launch) text() string {
	set := func(names []string) string {
		valid := make([]string, len(names))
		for i, name := range names {
			valid[i] = string([]rune(name)) // invalid UTF-8 sorts as the U+FFFD that is stored
		}
		slices.Sort(valid)
		return jsontext.Strings(slices.Compact(valid))
	}
	return withoutEmpty(jsonrpc.Object{
		{Name: "transport", Value: jsonrpc.Quote(l.Transport)},
		{Name: "command", Value: jsontext.Strings(l.Command)},
		{Name: "url", Value: jsonrpc.Quote(l.URL)},
		{Name: "cwd", Value: jsonrpc.Quote(l.Dir)},
		{Name: "envFile", Value: jsonrpc.Quote(l.EnvFile)},
		{Name: "env", Value: set(l.Env)},
		{Name: "headers", Value: set(l.Headers)},
		{Name: "digests", Value: stringMap(l.Digests)},
	})
}

func stringMap(values map[string]string) string {
	var object jsonrpc.Object
	for _, name := range slices.Sorted(maps.Keys(values)) {
		object = append(object, jsonrpc.Member{Name: name, Value: jsonrpc.Quote(values[name])})
	}
	return object.String()
}

func (d *differ) launch(before, after *node) {
	line := func(command *node) string {
		var words []string
		for _, each := range command.Elements() {
			words = append(words, each.Str())
		}
		return render.ShellWords(words)
	}
	for _, name := range memberNames(before, after) {
		was, is := before.Get(name), after.Get(name)
		switch {
		case was.Text() == is.Text():
		case name == "command":
			d.add(Review, "launch.command", fromTo(line(was), line(is)), was.Text(), is.Text())
		case name == "digests":
			d.digests(before, after)
		default:
			d.value(member("launch", name), was, is)
		}
	}
}

// digests takes two launches. It can say that a value differs, but not how.
func (d *differ) digests(before, after *node) {
	for _, key := range memberNames(before.Get("digests"), after.Get("digests")) {
		was, is := before.Get("digests").Get(key).Text(), after.Get("digests").Get(key).Text()
		group, name, _ := strings.Cut(key, ".")
		path := member(member("launch", group), name)
		switch {
		case was == is:
		case was != "" && is != "":
			d.add(Review, path, "value changed; the lock has only its digest, so read the config", was, is)
		case before.Get(group).Text() != after.Get(group).Text(): // the list of names has reported it
		case was == "":
			d.add(Review, path, "value added", was, is)
		default:
			d.add(Review, path, "value removed", was, is)
		}
	}
}
