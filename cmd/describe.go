package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

// Bounds on the parameter tree, since definitions may refer to each other.
const (
	mostParameterLevels = 12
	mostParameters      = 2000
)

func (a *app) newDescribe() *cobra.Command {
	var output outputOptions
	var connect connectOptions
	command := &cobra.Command{
		Use:   "describe NAME [flags] TARGET",
		Short: "Show one tool in full, with a call ready to paste.",
		Example: `mcpcall describe create_entities -- npx -y @modelcontextprotocol/server-memory
mcpcall describe add --get inputSchema -- python server.py`,
		Args: a.positionals(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			name := connect.take(command, args)[0]
			return a.withSession(command.Context(), &connect, func(ctx context.Context, server *peer) error {
				return a.describe(ctx, server.Session, name, targetWords(command.Flags(), connect.command), output)
			})
		},
	}
	a.registerOutput(command, &output, 0)
	connect.register(command)
	return command
}

func (a *app) describe(ctx context.Context, server *session.Session, name string, target []string, options outputOptions) error {
	tools, err := server.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	tool, found := tools.Find(name)
	switch {
	case !found:
		return unknownTool(name, tools)
	case options.wantsJSON():
		return a.printJSON(tool.Raw, options, escaped)
	}
	a.printSignature(name, inputSchema(tool).Parameters(), effectOf(tool))
	a.printDescription(indent, cmp.Or(tool.Get("title").Str, tool.Get("annotations.title").Str))
	a.printDescription(indent, tool.Get("description").Str)

	a.printSchema("Parameters", inputSchema(tool))
	if output := tool.Get("outputSchema"); output.IsObject() {
		a.printSchema("Output", schema.New(output))
	}
	a.Println("\n", a.Style.Bold("Hints"))
	a.Paragraph("  ", describeHints(tool), 0)

	call := append([]string{"mcpcall", "--tool", name, "--args", inputSchema(tool).Example()}, target...)
	for i, word := range call { // before quoting, which respells a secret that holds a quote
		call[i] = a.secrets.Text(word)
	}
	a.Println("\n", a.Style.Bold("Call it"))
	a.Println("  ", render.Line(render.ShellWords(call)))
	return nil
}

func unknownTool(name string, tools session.Listing) error {
	return withHint(&failure{exit: exitRefused, kind: "tool", message: "the server lists no tool named " + name}, nameHint("tool", name, tools))
}

// printDescription prints all of a text, and keeps its lines.
func (a *app) printDescription(margin, text string) {
	for line := range strings.Lines(render.Text(strings.TrimSpace(text))) {
		a.Paragraph(margin, strings.TrimSuffix(line, "\n"), 0)
	}
}

func (a *app) printSchema(heading string, root schema.Schema) {
	a.Println("\n", a.Style.Bold(heading))
	if len(root.Properties()) == 0 && root.Err() == nil {
		if kind := root.TypeText(); kind != "object" && kind != "any" {
			a.Println("  ", render.Line(kind))
		} else {
			a.Println("  none")
		}
	}
	budget := mostParameters
	a.printProperties(root, "  ", nil, &budget)
	if err := root.Err(); err != nil {
		a.Println("  … ", err.Error(), "; --json has it all")
	} else if budget < 0 {
		a.Println("  … and more; --json has them all")
	}
}

// printProperties prints the members of an object, or of an array's objects.
// enclosing holds the schemas above, so that a recursive one is shown once.
func (a *app) printProperties(parent schema.Schema, margin string, enclosing []string, budget *int) {
	properties := parent.Properties()
	for level := 0; len(properties) == 0 && parent.Items().Exists() && level < mostParameterLevels; level++ {
		parent = parent.Items()
		properties = parent.Properties()
	}
	if len(properties) == 0 {
		return
	}
	identity := parent.Keyword("properties").Raw
	if slices.Contains(enclosing, identity) {
		a.Println(margin, a.Style.Dim("(the same fields again)"))
		return
	} else if len(enclosing) == mostParameterLevels {
		a.Println(margin, a.Style.Dim("(more levels; --json has them all)"))
		return
	}
	for _, property := range properties {
		kind := property.Schema.TypeText()
		if *budget--; *budget < 0 || parent.Err() != nil {
			return
		}
		need := "optional"
		if property.Required {
			need = "required"
		}
		a.Println(margin, a.Style.Bold(render.Line(property.Name)), "  ", a.Style.Cyan(render.Line(kind)), ", ", need)
		a.printDescription(margin+indent, property.Schema.Keyword("description").Str)
		if constraints := property.Schema.Constraints(); len(constraints) > 0 {
			a.Paragraph(margin+indent, render.Prose(strings.Join(constraints, "; ")), 0)
		}
		a.printProperties(property.Schema, margin+indent, append(enclosing, identity), budget)
	}
}

func describeHints(tool gjson.Result) string {
	hints := tool.Get("annotations")
	var phrases []string
	if does := effectOf(tool); does != "" {
		phrases = append(phrases, string(does))
	} else if hints.Get("destructiveHint").Type == gjson.False {
		phrases = append(phrases, "writes, but only adds")
	} else {
		phrases = append(phrases, "none on what it changes, so clients assume the worst")
	}
	for _, hint := range [][3]string{
		{"idempotentHint", "idempotent", "not idempotent"},
		{"openWorldHint", "reaches the outside world", "closed world"},
	} {
		if value := hints.Get(hint[0]); value.Type == gjson.True {
			phrases = append(phrases, hint[1])
		} else if value.Type == gjson.False {
			phrases = append(phrases, hint[2])
		}
	}
	return strings.Join(phrases, "; ")
}

// targetWords returns the words of this command line that reach the server
// again, without their secrets.
func targetWords(flags *pflag.FlagSet, command []string) []string {
	words := flagWords(flags, func(flag *pflag.Flag) bool {
		return slices.Contains([]string{groupProcess, groupHTTP, groupConfig}, groupOf(flag)) || flag.Name == "protocol"
	})
	if len(command) > 0 {
		words = append(append(words, "--"), command...)
	}
	// The OAuth flags hold no secret, though --client-key looks as if it did.
	return append(flagWords(flags, func(flag *pflag.Flag) bool { return groupOf(flag) == groupAuth }), secret.MaskWords(words)...)
}

func flagWords(flags *pflag.FlagSet, isWanted func(*pflag.Flag) bool) []string {
	var words []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || !isWanted(flag) {
			return
		}
		if list, repeatable := flag.Value.(pflag.SliceValue); repeatable {
			for _, value := range list.GetSlice() {
				words = append(words, "--"+flag.Name, value)
			}
		} else if flag.Value.String() == flag.NoOptDefVal {
			words = append(words, "--"+flag.Name)
		} else if flag.NoOptDefVal == "" {
			words = append(words, "--"+flag.Name, flag.Value.String())
		}
	})
	return words
}
