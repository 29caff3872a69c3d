package consumers

// Limit is one thing that a consumer does not take as it is, known from reading.
type Limit struct {
	Check   Check
	Outcome Outcome
	Source  Source

	Max      int    // the most that a check of a length or a count allows
	Symbols  string // what a name may hold beside ASCII letters and digits
	Keywords string // those that a check of keywords looks for, with spaces between
	// Prefix counts toward the length of a name. SERVER stands for the config's name of the server.
	Prefix string
	// Within has the keywords that the consumer looks into for schemas. With none, it looks into all.
	Within string
	// InTypeLists is set if a type counts in a list of types too.
	InTypeLists bool
}

// Check is what a Limit is about.
type Check int

// The checks of one tool.
const (
	NameSymbols Check = iota
	NameStart         // with a letter, or one of Symbols
	NameLength
	NoDescription
	RootNotObject
	RootWithoutProperties
	RootKeywords
	Keywords
	ArrayWithoutItems
	NotDraft7
	PropertyNames     // they start with no digit, hold only Symbols, and are at most Max long
	RequiredElsewhere // "required" has a name that the "properties" beside it lacks
	OpenObject
	OptionalProperty
	ExternalRef
	RecursiveRef
	MinItems
	ComplexEnum
	TupleItems
)

// The checks of all the tools in one request.
const (
	ToolCount Check = 100 + iota
	OptionalCount
	UnionCount
	SameName
)

// The checks of a call's result.
const (
	ResultCharacters Check = 200 + iota
	ResultBytes
	TextBesideStructured
	StructuredOnly
)

// Outcome is what a consumer does where a Limit is broken.
type Outcome int

// The outcomes.
const (
	NeedsJSONSchema Outcome = iota // only an API's older field for schemas cannot hold it
	SavesToFile
	ShortensName
	Removes
	MayHide
	NeedsGrouping
	DropsTool
	DropsRest // the tools past a count
	RefusesRequest
)

// Source says how a fact is known.
type Source struct {
	// IsDocumented is set for the vendor's own code or words, and not for what users reported.
	IsDocumented bool
	Text         string // where, and as of when
}

// Evidence returns the source as a finding names it.
func (s Source) Evidence() string {
	if s.IsDocumented {
		return "documented in " + s.Text
	}
	return "reported in " + s.Text
}

func documented(text string) Source { return Source{IsDocumented: true, Text: text} }

func reported(text string) Source { return Source{Text: text} }

// Renaming is how a client names a tool: Prefix, the name that the server announces, "_"
// and the tool's name. Any character but a letter, a digit or one of Symbols becomes "_".
type Renaming struct {
	Prefix, Symbols string
	// The server's name is cut at MaxServer characters, and the whole at Max.
	MaxServer, Max int
	Source         Source
}
