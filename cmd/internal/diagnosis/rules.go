package diagnosis

// The ids of the rules that are made here. Package agents uses the same id for the same cause.
const (
	ruleNameCharacters = "name-characters"
	ruleNameLength     = "name-too-long"
	ruleNameRewritten  = "name-rewritten"
	ruleNameCut        = "name-cut"
	ruleNameEmpty      = "name-empty"
	ruleNameCollision  = "name-collision"
	rulePropertyName   = "property-name"
	ruleRootType       = "root-type"
	ruleRootUnion      = "root-union"
	ruleNoProperties   = "object-without-properties"
	ruleArrayItems     = "array-without-items"
	ruleKeyword        = "unsupported-keyword"
	ruleKeywordRemoved = "keyword-removed"
	ruleReference      = "unsupported-reference"
	ruleOpenObject     = "open-object"
	ruleOptional       = "optional-property"
	ruleToolCount      = "too-many-tools"
	ruleSchemaCount    = "too-many-parameters"
	ruleResultSize     = "result-cut"
	ruleResultHidden   = "result-hidden"
	ruleNoDescription  = "no-description"
	ruleRequired       = "required-undefined"
	ruleDefault        = "default-outside-enum"
	ruleHiddenText     = "hidden-text"
	ruleCredentials    = "reads-credentials"
	ruleConcealment    = "hides-from-user"
)

// RuleInvalidSchema is also for a schema that no dialect allows, whatever the client.
const RuleInvalidSchema = "schema-invalid"

// RuleListRefused is one fault that costs a client every tool.
const RuleListRefused = "list-refused"

// Rules returns the rules of this package's findings, those of the observed agents included.
func Rules() []Rule {
	return []Rule{
		{RuleListRefused, Error, "A client refuses the whole list of tools"},
		{"server-name", Error, "A client does not take the server's name"},
		{"later-page", Error, "A client does not fetch every page of the list"},
		{"tool-invalid", Error, "A client leaves out a tool whose definition is malformed"},
		{"switched-off", Note, "The server's entry in a client's config leaves a tool out"},
		{"app-only", Note, "A tool is meant for an MCP App, and so kept from the model"},
		{"call-refused", Warning, "A client lists a tool, but cannot call it"},
		{ruleToolCount, Error, "There are more tools than a client takes, over all its servers"},
		{ruleSchemaCount, Error, "There are more optional parameters or unions than a strict mode takes"},

		{ruleNameCharacters, Error, "A tool's name has a character that is refused"},
		{ruleNameLength, Error, "A tool's name is too long"},
		{ruleNameEmpty, Error, "A tool's name is empty"},
		{ruleNameCollision, Error, "Two tools get the same name"},
		{ruleNameCut, Warning, "A client shortens a tool's name"},
		{ruleNameRewritten, Note, "A client replaces characters of a tool's name"},

		{RuleInvalidSchema, Error, "A schema is not valid, in any dialect or in a client's"},
		{rulePropertyName, Error, "A parameter's name is refused or removed"},
		{ruleRootType, Error, `The type of an input schema is not "object"`},
		{ruleRootUnion, Error, "An input schema has anyOf, oneOf or allOf at its root"},
		{ruleNoProperties, Warning, `An input schema has no "properties"`},
		{ruleArrayItems, Error, `An array has no "items"`},
		{ruleKeyword, Error, "A schema has a keyword that an API does not support"},
		{ruleReference, Error, "A schema has a recursive or external $ref"},
		{ruleOpenObject, Error, "An object allows other properties, in a strict mode"},
		{ruleOptional, Error, "A property is optional, in a strict mode"},
		{"schema-too-large", Warning, "A client removes descriptions and structure from a large schema"},
		{ruleKeywordRemoved, Note, "A client removes bounds, patterns, formats or defaults"},
		{"schema-rewritten", Warning, "A client rewrites part of a schema"},
		{"number-rounded", Warning, "A client rounds a number in a schema"},

		{"description-cut", Warning, "A client cuts a description"},
		{"characters-removed", Note, "A client removes invisible characters"},
		{"text-normalized", Note, "A client replaces characters by their plain forms"},

		{"result-refused", Warning, "A client gives the model an error in place of a result"},
		{ruleResultSize, Warning, "A client cuts a large result, or saves it to a file"},
		{ruleResultHidden, Warning, "A client keeps part of a result from the model"},

		{ruleNoDescription, Warning, "A tool has no description"},
		{ruleRequired, Error, `"required" names no property`},
		{ruleDefault, Warning, "A default is not in its enum"},
		{ruleHiddenText, Warning, "A text has invisible characters"},
		{ruleCredentials, Warning, "A text seems to tell the model to read credentials (a heuristic)"},
		{ruleConcealment, Warning, "A text seems to tell the model to hide something from the user (a heuristic)"},
	}
}
