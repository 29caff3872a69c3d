package diagnosis

import (
	"fmt"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

const (
	noDescription  = "the tool has no description"
	fixDescription = "say what the tool does, and when to use it"
	fixRequired    = `describe the property in "properties", or take its name out of "required"`

	seenInListing = "observed in what the server sent"
)

// Reading returns what is wrong with the words that a model reads, whatever the client.
func Reading(offer Offer) []Finding {
	var findings []Finding
	add := func(tool, subject string, root *node, breaches []breach) {
		for _, broken := range breaches {
			finding := Finding{
				Rule:     broken.rule,
				Severity: Warning,
				Server:   offer.Server,
				Tool:     tool,
				Path:     root.PointerTo(broken.at) + broken.path,
				Evidence: seenInListing,
				Message:  subject + broken.cause,
				Fix:      broken.fix,
			}
			if broken.rule == ruleCredentials || broken.rule == ruleConcealment {
				finding.Evidence = "heuristic: a match of English phrases, which can be wrong"
			}
			findings = append(findings, finding)
		}
	}
	introduction := jsontext.Parse(`{"instructions":` + jsonrpc.Quote(offer.Instructions) + "}")
	add("", "", introduction, textBreaches(introduction))
	for _, tool := range offer.tools() {
		add(nameOf(tool), "", tool, append(textBreaches(tool), definitionBreaches(tool)...))
	}
	others := []struct {
		noun        string
		definitions []string
	}{{"prompt", offer.Prompts}, {"resource", offer.Resources}, {"resource template", offer.Templates}}
	for _, list := range others {
		for _, text := range list.definitions {
			if definition := jsontext.Parse(text); isObject(definition) {
				add("", "in the "+list.noun+" "+quote(nameOf(definition))+", ", definition, textBreaches(definition))
			}
		}
	}
	return findings
}

func definitionBreaches(tool *node) []breach {
	var breaches []breach
	if isUndescribed(tool) {
		breaches = append(breaches, breach{
			rule:  ruleNoDescription,
			at:    tool,
			path:  "/description",
			cause: noDescription + ", so the model has only its name to go on",
			fix:   fixDescription,
		})
	}
	document := schema.NewDocument(tool.Get("inputSchema"))
	names := document.UndefinedRequired()
	breaches = append(breaches, each(names[:min(len(names), MaxPlaces)], func(name *node) breach {
		cause := `"required" has ` + quote(name.Str()) + ", which is no property, so the model is not told what to send"
		return breach{rule: ruleRequired, cause: cause, fix: fixRequired}
	})...)
	defaults := document.DefaultsOutsideEnum(schemasIn(document.Root(), ""))
	return append(breaches, alike(defaults[:min(len(defaults), MaxPlaces)], ruleDefault,
		"a default is not among the values of its enum, so a model that copies it sends a wrong value",
		"add the default to the enum, or change or remove it")...)
}

// textBreaches looks at every name and string of a definition, since the model is given them all.
func textBreaches(definition *node) []breach {
	var breaches []breach
	if at, hidden := FirstHidden(definition); hidden >= 0 {
		breaches = append(breaches, breach{
			rule:  ruleHiddenText,
			at:    at,
			cause: fmt.Sprintf("the text has invisible characters, such as %U", hidden),
			fix:   "read it with mcpcall, which shows them as escapes; remove them, or else stop using the server",
		})
	}
	for at, text := range textsIn(definition) {
		for _, broken := range suspectOrders(text) {
			broken.at = at
			breaches = append(breaches, broken)
		}
		if len(breaches) >= MaxPlaces {
			break
		}
	}
	return breaches
}

// FirstHidden returns a character within a definition that a model reads and a person cannot
// see, and the value whose name or text has it. The character is -1 if there is none.
func FirstHidden(definition *jsontext.Node) (*jsontext.Node, rune) {
	for value, text := range textsIn(definition) {
		// A pattern has control codes in order to forbid them.
		if value.Name == "pattern" {
			text = strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
		}
		if hidden := render.FirstHidden(text); hidden >= 0 {
			return value, hidden
		}
	}
	return nil, -1
}
