package cmd

import (
	"flag"
	"go/ast"
	"go/types"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
)

var release = flag.Bool("release", false, "add today's flags and Go names to the released interface")

// releasedFile has a line for each flag and Go name that a release has had.
const releasedFile = "../testdata/formats/interface.txt"

// TestReleasedInterface fails if anything that was released is gone or has changed
// its type. What is new may stand beside it.
func TestReleasedInterface(t *testing.T) {
	text, err := os.ReadFile(releasedFile)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.Split(strings.TrimSpace(string(text)), "\n")
	current := slices.Concat(commandLineInterface(), goInterface(t))
	slices.Sort(current)
	for _, line := range released {
		if _, found := slices.BinarySearch(current, line); !found {
			t.Errorf("this was released, and must keep working: %s", line)
		}
	}
	if *release && !t.Failed() {
		if err := os.WriteFile(releasedFile, []byte(strings.Join(slices.Compact(current), "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// commandLineInterface returns a line for each command, flag and word that a flag takes.
func commandLineInterface() []string {
	var lines []string
	var add func(*cobra.Command)
	add = func(command *cobra.Command) {
		name := command.CommandPath()
		lines = append(lines, name)
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			long := name + " --" + flag.Name
			lines = append(lines, long+" ("+flag.Value.Type()+")")
			if flag.Shorthand != "" {
				lines = append(lines, long+" is -"+flag.Shorthand)
			}
			if words, isChoice := flag.Value.(*choice); isChoice {
				for _, word := range words.allowed {
					lines = append(lines, long+"="+word)
				}
			}
		})
		for _, sub := range command.Commands() {
			add(sub)
		}
	}
	add(newRootCommand(&app{streams: render.NewStreams(os.Stdin, os.Stdout, os.Stderr)}))
	return lines
}

// goInterface returns a line for each name that another module can import.
func goInterface(t *testing.T) []string {
	var lines []string
	for _, file := range sourceFiles(t) {
		if strings.Contains(file.path, "internal/") || file.Name.Name == "main" {
			continue
		}
		for _, declaration := range file.Decls {
			for _, name := range exportedNames(declaration) {
				lines = append(lines, "go "+path.Dir(file.path)+": "+name)
			}
		}
	}
	return lines
}

func exportedNames(declaration ast.Decl) []string {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		return exportedFunction(function)
	}
	var names []string
	general := declaration.(*ast.GenDecl)
	for _, spec := range general.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, exportedType(spec)...)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				if name.IsExported() {
					names = append(names, strings.TrimSpace(general.Tok.String()+" "+name.Name+" "+typeText(spec.Type)))
				}
			}
		}
	}
	return names
}

func exportedFunction(function *ast.FuncDecl) []string {
	receiver := ""
	if function.Recv != nil {
		receiver = typeText(function.Recv.List[0].Type)
		if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return nil
		}
		receiver = "(" + receiver + ")."
	}
	if !function.Name.IsExported() {
		return nil
	}
	return []string{receiver + function.Name.Name + " " + typeText(function.Type)}
}

// exportedType lists a struct's fields one by one, since more may be added. An
// interface must stay as it is, or other people's implementations would break.
func exportedType(spec *ast.TypeSpec) []string {
	if !spec.Name.IsExported() {
		return nil
	}
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{"type " + spec.Name.Name + " " + typeText(spec.Type)}
	}
	names := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		kind := typeText(field.Type)
		if field.Names == nil && ast.IsExported(strings.TrimPrefix(kind[strings.LastIndex(kind, ".")+1:], "*")) {
			names = append(names, spec.Name.Name+" embeds "+kind)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				names = append(names, spec.Name.Name+"."+name.Name+" "+kind)
			}
		}
	}
	return names
}

// typeText spells a type without the names of parameters, which are free to change.
func typeText(expression ast.Expr) string {
	if expression == nil {
		return ""
	}
	for node := range ast.Preorder(expression) {
		if function, ok := node.(*ast.FuncType); ok {
			dropNames(function.Params)
			dropNames(function.Results)
		}
	}
	return types.ExprString(expression)
}

func dropNames(parameters *ast.FieldList) {
	if parameters == nil {
		return
	}
	var unnamed []*ast.Field
	for _, field := range parameters.List {
		for range max(1, len(field.Names)) {
			unnamed = append(unnamed, &ast.Field{Type: field.Type})
		}
	}
	parameters.List = unnamed
}
