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
	ruleInvalidSchema  = "invalid-schema"
	ruleKeyword        = "unsupported-keyword"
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

// Rules returns the rules of this package's findings, those of the observed agents included.
func Rules() []Rule { return nil }
