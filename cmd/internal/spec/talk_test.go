package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/jsonrpc"
)

var revisions = []string{revision2024, revisionMarch, revisionJune, revisionLegacy, revisionCurrent}

const (
	everything = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}}`
	willing  = `{"roots":{},"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}}}`
	identity = `{"name":"s","version":"1"}`
	reserved = "io.modelcontextprotocol/"
)

// talk plays both sides of a connection to a Checker.
type talk struct {
	Checker
	revision, client string
	id               int // of the latest request, and its progress token
}

func begin(revision, server, client string) *talk {
	c := &talk{Checker: Checker{Stdio: true}, revision: revision, client: client}
	if revision == revisionCurrent {
		c.discover(server)
	} else {
		c.initialize(server)
		c.Trace(true, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return c
}

func (c *talk) discover(server string) {
	c.exchange("server/discover", `{"supportedVersions":["2026-07-28"],"capabilities":`+server+
		`,"_meta":{"`+reserved+`serverInfo":`+identity+`}}`)
}

func (c *talk) initialize(server string) {
	c.request("initialize", `{"capabilities":`+c.client+`}`)
	c.answer(`{"protocolVersion":"` + c.revision + `","capabilities":` + server + `,"serverInfo":` + identity + `}`)
}

func (c *talk) request(method, params string) {
	c.id++
	id := strconv.Itoa(c.id)
	members := jsonrpc.ParseObject(params)
	own := jsonrpc.ParseObject(members.Get("_meta"))
	own.Set("progressToken", id)
	if c.revision == revisionCurrent {
		own.Set(reserved+"protocolVersion", jsonrpc.Quote(c.revision))
		own.Set(reserved+"clientCapabilities", c.client)
	}
	members.Set("_meta", own.String())
	c.Trace(true, jsonrpc.Message{ID: id, Method: method, Params: members.String()}.String())
}

// write sends text from the server, with the latest request's id for each $id.
func (c *talk) write(text string) {
	c.Trace(false, strings.ReplaceAll(text, "$id", strconv.Itoa(c.id)))
}

func (c *talk) answer(result string) { c.write(`{"jsonrpc":"2.0","id":$id,"result":` + result + `}`) }

// complete answers with the members that the current revision adds, unless result has them.
func (c *talk) complete(result string) {
	if c.revision == revisionCurrent {
		members := jsonrpc.ParseObject(`{"resultType":"complete","ttlMs":0,"cacheScope":"public"}`)
		for _, each := range jsonrpc.ParseObject(result) {
			members.Set(each.Name, each.Value)
		}
		result = members.String()
	}
	c.answer(result)
}

func (c *talk) exchange(method, result string) {
	c.request(method, `{"name":"t"}`)
	c.complete(result)
}

// play runs a script. Each line is one of:
//
//	METHOD RESULT      a request and its answer
//	> METHOD [PARAMS]  a request
//	= RESULT           its answer, with nothing added
//	! NAME PARAMS      the server's notification
//	? METHOD PARAMS    the server's question, in its revision's way
//	< TEXT             what the server writes
func (c *talk) play(script string) {
	for line := range strings.Lines(script) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		method, params, _ := strings.Cut(rest, " ")
		switch first {
		case ">":
			c.request(method, params)
		case "=":
			c.answer(rest)
		case "!":
			c.write(jsonrpc.Message{Method: "notifications/" + method, Params: params}.String())
		case "?":
			c.ask(method, params)
		case "<":
			c.write(strings.ReplaceAll(rest, "<LF>", "\n"))
		default:
			c.exchange(first, rest)
		}
	}
}

func (c *talk) ask(method, params string) {
	if c.revision != revisionCurrent {
		c.id++
		c.write(jsonrpc.Message{ID: `"q$id"`, Method: method, Params: params}.String())
		return
	}
	question := fmt.Sprintf(`{"method":%q,"params":%s}`, method, params)
	c.exchange("tools/call", `{"resultType":"input_required","inputRequests":{"q":`+question+`}}`)
}

// summary has a line for each finding. It also holds each to its rule.
func (c *talk) summary(t *testing.T) string {
	t.Helper()
	var lines []string
	for _, f := range c.Findings() {
		if flaw := flawOf(f); flaw != "" {
			t.Errorf("%s: %+v", flaw, f)
		}
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Rule, ": ", f.Message))
	}
	return strings.Join(lines, "\n")
}

func flawOf(f diagnosis.Finding) string {
	rules := Rules()
	at := slices.IndexFunc(rules, func(rule diagnosis.Rule) bool { return rule.ID == f.Rule })
	switch {
	case at < 0:
		return "the rule is not listed"
	case f.Severity == diagnosis.Error && rules[at].Severity != diagnosis.Error:
		return "the finding is worse than its rule"
	case f.Message == "" || f.Fix == "" || !strings.HasPrefix(f.Evidence, "documented: MCP 20"):
		return "the finding is incomplete"
	case f.Path != "" && f.Path[0] != '/':
		return "the path is no JSON pointer"
	}
	return ""
}

// ruleCase is a script with a gap, @, and two ways to fill it.
type ruleCase struct {
	in             string // the revisions that have the rule, as in shapeTable
	isOnlyThere    bool   // wrong passes in the other revisions
	server, client string // capabilities, if not all; these may hold the gap too
	script         string
	wrong, right   string
	want           string // a part of the one finding's message
}

// checkCases wants one finding of each wrong value, which begins with kind, and none of the right one.
func checkCases(t *testing.T, kind string, cases []ruleCase) {
	t.Helper()
	for _, each := range cases {
		t.Run(each.want, func(t *testing.T) {
			first, last, _ := strings.Cut(each.in, "..")
			for _, revision := range revisions {
				month := revision[:len("2006-01")]
				got := each.run(t, revision, each.wrong)
				if month < first || last != "" && month > last {
					if each.isOnlyThere && got != "" {
						t.Errorf("%s lacks the rule, but %s gives\n%s", revision, each.wrong, got)
					}
					continue
				}
				if !strings.HasPrefix(got, kind+": ") || !strings.Contains(got, each.want) || strings.Contains(got, "\n") {
					t.Errorf("in %s, %s gives\n%s\nwant only %s: %s", revision, each.wrong, got, kind, each.want)
				}
				got = each.run(t, revision, each.right)
				if got != "" {
					t.Errorf("in %s, %s is right, but gives\n%s", revision, each.right, got)
				}
			}
		})
	}
}

func (r ruleCase) run(t *testing.T, revision, value string) string {
	t.Helper()
	fill := strings.NewReplacer("@", value).Replace
	c := begin(revision, fill(cmp.Or(r.server, everything)), fill(cmp.Or(r.client, willing)))
	c.play(fill(r.script))
	return c.summary(t)
}
