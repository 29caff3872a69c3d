package launcher

import (
	"cmp"
	"slices"
	"strings"
)

// Bridge is mcp-remote, which passes stdio on to a URL.
type Bridge struct {
	URL       Word   // its Text is "" if none is given
	Transport string // http-first, http-only, sse-first or sse-only
	Headers   []string
}

// Is reports whether the run starts the npm package called name, whose program
// is called program: fetched, installed, or from its folder in node_modules.
func (r *Run) Is(name, program string) bool {
	packages := slices.Concat(r.Packages, r.Candidates)
	isFetched := slices.ContainsFunc(packages, func(p Package) bool { return p.Name == name })
	isInFolder := r.Source != nil && strings.Contains("/"+slashes(r.Source.Script), "/"+name+"/")
	return r.Launcher == program || isFetched || isInFolder
}

const bridgeValues = "--header --transport --host --resource --ignore-tool --auth-timeout " +
	"--static-oauth-client-metadata --static-oauth-client-info"

func (r *Run) findBridge() {
	if r.Container != nil || !r.Is("mcp-remote", "mcp-remote") {
		return
	}
	remote := syntax{values: bridgeValues}
	found, plain := remote.scanAll(nil, r.Args)
	r.Bridge = &Bridge{Transport: cmp.Or(found.last("--transport"), "http-first")}
	if len(plain) > 0 {
		r.Bridge.URL = plain[0]
	}
	for _, header := range found.values("--header") {
		r.Bridge.Headers = append(r.Bridge.Headers, header.Text)
	}
}
