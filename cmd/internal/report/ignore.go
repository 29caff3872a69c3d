package report

import (
	"cmp"
	"slices"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/suggest"
)

// Ignore leaves out a rule's findings: for one server, or for all if Server is "".
type Ignore struct{ Rule, Server string }

// Ignores are the values of --ignore.
type Ignores []Ignore

// ParseIgnores reads the values of --ignore, for a command whose rules have these ids.
func ParseIgnores(values, ids []string) (Ignores, error) {
	var ignores Ignores
	for _, value := range values {
		rule, server, hasServer := strings.Cut(value, ":")
		switch {
		case !slices.Contains(ids, rule):
			hint := cmp.Or(suggest.DidYouMean(rule, ids), "the rules are "+strings.Join(ids, ", "))
			return nil, failure.Usagef("--ignore: there is no rule %q", rule).WithHint(hint)
		case hasServer && server == "": // an unset variable must not widen it to every server
			return nil, failure.Usagef("--ignore %s needs a server's name after the colon", value)
		}
		ignores = append(ignores, Ignore{Rule: rule, Server: server})
	}
	return ignores, nil
}

// Has reports whether the rule's findings on that server are left out.
func (all Ignores) Has(rule, server string) bool {
	return slices.Contains(all, Ignore{Rule: rule}) || slices.Contains(all, Ignore{Rule: rule, Server: server})
}

// Strays returns, as they were typed, those that name none of servers.
func (all Ignores) Strays(servers []string) []string {
	var strays []string
	for _, ignore := range all {
		if ignore.Server != "" && !slices.Contains(servers, ignore.Server) {
			strays = append(strays, "--ignore "+ignore.Rule+":"+ignore.Server)
		}
	}
	return strays
}
