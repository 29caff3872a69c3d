package shellwords

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcpcall/cmd/internal/wordlist"
)

// Needs returns the variables that a POSIX script expands without a default, and does not
// set. It returns none if the script may set variables that it does not name.
func Needs(script string) []string {
	if len(script) > maxParsed {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var needed []string
	isSet := map[string]bool{}
	setsAny := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			setsAny = setsAny || n.Name == nil && !strings.HasPrefix(n.Value.Lit(), "-") // export $(cat .env)
			if n.Name != nil {
				isSet[n.Name.Value] = true
			}
		case *syntax.WordIter:
			isSet[n.Name.Value] = true
		case *syntax.TestClause:
			setsAny = true // a script that tests a variable expects it to be empty
		case *syntax.CallExpr:
			setsAny = setsAny || len(n.Args) > 0 && wordlist.Has(". source eval read getopts [ test", n.Args[0].Lit())
		case *syntax.ParamExp:
			if n.Param != nil && n.Exp != nil {
				isSet[n.Param.Value] = true
			} else if n.Param != nil && wordlist.IsVariable(n.Param.Value) && !slices.Contains(needed, n.Param.Value) {
				needed = append(needed, n.Param.Value)
			}
		}
		return true
	})
	const shellsOwn = "_ PWD OLDPWD PATH IFS PPID RANDOM SECONDS LINENO UID EUID HOSTNAME OSTYPE SHELL SHLVL"
	return slices.DeleteFunc(needed, func(name string) bool {
		return setsAny || isSet[name] || wordlist.Has(shellsOwn, name) || strings.HasPrefix(name, "BASH")
	})
}
