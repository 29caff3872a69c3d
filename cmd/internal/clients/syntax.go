package clients

// Syntax is a way to write a variable in a config file, or a set of such ways.
type Syntax uint16

// The ways to write a variable.
const (
	PlainSyntax      Syntax = 1 << iota // ${X}, ${X:-default}
	EnvSyntax                           // ${env:X}
	EditorSyntax                        // ${workspaceFolder}, ${userHome} and so on
	InputSyntax                         // ${input:id}
	FileSyntax                          // ${file:path}
	TildeSyntax                         // ~ at the start of a path
	BareSyntax                          // $X, and %X% on Windows
	BraceSyntax                         // {env:X}, {file:path}
	EditorOnlySyntax                    // ${config:x}, ${command:x}: only an editor has the value
	SecretsSyntax                       // ${{ secrets.X }}
)

// In reports whether s is in the set.
func (s Syntax) In(set Syntax) bool { return s&set != 0 }

// Reference returns how to write the environment variable name in this format, or
// "" if its client expands none.
func (f *Format) Reference(name string) string {
	switch {
	case PlainSyntax.In(f.Expands):
		return "${" + name + "}"
	case EnvSyntax.In(f.Expands):
		return "${env:" + name + "}"
	case BraceSyntax.In(f.Expands):
		return "{env:" + name + "}"
	case SecretsSyntax.In(f.Expands):
		return "${{ secrets." + name + " }}"
	}
	return ""
}
