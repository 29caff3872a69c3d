package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/jsontext"
)

// serverTools is one server's share of a request to a model.
type serverTools struct {
	server string
	tools  []*node
}

// OverServers returns what goes wrong only when c has all of these servers at once.
// What a server does on its own is left to ForConsumer.
func OverServers(c *consumers.Consumer, offers []Offer) []Finding {
	if len(offers) < 2 {
		return nil
	}
	if c.Agent != nil {
		return observedCollisions(c, offers)
	}
	var shares []serverTools
	for _, offer := range offers {
		kept := matching(offer.tools(), func(tool *node) bool {
			_, isKept := judgeTool(c, offer.Server, tool)
			return isKept
		})
		if len(kept) > 0 {
			shares = append(shares, serverTools{offer.Server, kept})
		}
	}
	if len(shares) < 2 {
		return nil
	}
	return judgeRequest(c, shares)
}

// judgeRequest applies the limits on all the tools of a request.
func judgeRequest(c *consumers.Consumer, shares []serverTools) []Finding {
	var findings []Finding
	for _, limit := range c.Limits {
		switch limit.Check {
		case consumers.ToolCount:
			findings = append(findings, overCount(c, limit, shares, ruleToolCount, "tools", func(*node) int { return 1 })...)
		case consumers.OptionalCount:
			findings = append(findings, overCount(c, limit, shares, ruleSchemaCount, "optional parameters", optionals)...)
		case consumers.UnionCount:
			findings = append(findings, overCount(c, limit, shares, ruleSchemaCount, "unions", unions)...)
		case consumers.SameName:
			findings = append(findings, sameNames(c, limit, shares)...)
		}
	}
	return findings
}

func optionals(tool *node) int {
	count := 0
	for _, subschema := range schemasIn(tool.Get("inputSchema"), "") {
		count += len(optionalIn(subschema))
	}
	return count
}

func unions(tool *node) int {
	return len(matching(schemasIn(tool.Get("inputSchema"), ""), func(subschema *node) bool {
		return subschema.Get("anyOf") != nil || subschema.Get("type").Kind() == jsontext.KindArray
	}))
}

// overCount reports a sum that is past its limit, under the server that adds most to it.
func overCount(
	c *consumers.Consumer, limit consumers.Limit, shares []serverTools, rule, things string, count func(*node) int,
) []Finding {
	counts := make([]int, len(shares))
	total := 0
	for i, share := range shares {
		for _, tool := range share.tools {
			counts[i] += count(tool)
		}
		total += counts[i]
	}
	if total <= limit.Max {
		return nil
	}
	most := slices.Max(counts)
	broken := breach{
		rule:  rule,
		cause: fmt.Sprintf("the server has %d %s, and the limit is %d", total, things, limit.Max),
		fix:   "offer fewer " + things + ", or let the user choose a set of tools",
	}
	if len(shares) > 1 {
		broken.cause = fmt.Sprintf("%d servers have %d %s together (this one has %d), and the limit is %d",
			len(shares), total, things, most, limit.Max)
		broken.fix = "switch off the servers or the tools that you do not need"
	}
	findings := limitFindings(c, limit, shares[slices.Index(counts, most)].server, "", nil, []breach{broken})
	findings[0].Lost = min(total-limit.Max, most)
	return findings
}

// sameNames finds a name that is used twice: within the server if there is one, and else between them.
func sameNames(c *consumers.Consumer, limit consumers.Limit, shares []serverTools) []Finding {
	var findings []Finding
	owners := map[string]*serverTools{}
	for i, share := range shares {
		for _, tool := range share.tools {
			owner := owners[nameOf(tool)]
			owners[nameOf(tool)] = cmp.Or(owner, &shares[i])
			broken := breach{rule: ruleNameCollision, path: "/name"}
			switch {
			case owner != nil && len(shares) == 1:
				broken.cause = "an earlier tool has the same name"
				broken.fix = "give each tool a name of its own"
			case owner != nil && owner != &shares[i]:
				broken.cause = "the server " + quote(owner.server) + " has a tool of the same name"
				broken.fix = "put the server's name before each tool's when you build the request"
			default:
				continue
			}
			findings = append(findings, limitFindings(c, limit, share.server, nameOf(tool), nil, []breach{broken})...)
		}
	}
	return findings
}

// observedCollisions finds tools of two servers to which an agent gives one name. Its naming
// was observed, but not what it does then, so this is no error.
func observedCollisions(c *consumers.Consumer, offers []Offer) []Finding {
	var findings []Finding
	owners := map[string]int{}
	for i, offer := range offers {
		for _, tool := range c.Agent.View(offer.Server, offer.Pages).Tools {
			owner, isTaken := owners[tool.Name]
			if !isTaken {
				owners[tool.Name] = i
			} else if owner != i {
				findings = append(findings, observed(c, offer.Server, tool.Source, agents.Change{
					Rule:    ruleNameCollision,
					Path:    "/name",
					Message: "with its prefix, it has the same name as a tool of the server " + quote(offers[owner].Server),
					Fix:     "rename one of the servers in the config",
					IsLoss:  true,
				}, Changes))
			}
		}
	}
	return findings
}
