package cmd

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the top down, as docs/architecture.md does. A
// package may import only from its own layer or a lower one. A name covers the
// packages below it too, unless they are listed themselves.
var layers = [][]string{
	{"."},
	{"cmd"},
	internal("probe", "survey", "lock", "check", "audit", "doctor", "steps", "tap", "stats", "dashboard", "holder",
		"upgrade", "diff"),
	internal("connect", "lookup", "elicit", "arguments", "calllog", "held", "registry"),
	internal("present", "report", "failure"),
	internal("contract", "diagnosis", "spec", "schema", "content", "config", "clients", "launcher", "manifest", "versions",
		"sockets", "installed", "lockv1", "secret", "variable", "suggest"),
	internal("render", "textfile", "jsontext", "tomlwalk", "shellwords", "wordlist", "tokens", "sorting"),
	{"session"},
	{"session/oauth"},
	{"session/transport"},
	{"session/internal", "session/sessiontest", "examples"},
	{"jsonrpc"},
}

func internal(names ...string) []string {
	for i, name := range names {
		names[i] = "cmd/internal/" + name
	}
	return names
}

// layerOf returns -1 for a package that is not listed.
func layerOf(folder string) int {
	layer := slices.IndexFunc(layers, func(members []string) bool { return slices.Contains(members, folder) })
	if parent := path.Dir(folder); layer < 0 && parent != "cmd" && parent != "." {
		return layerOf(parent)
	}
	return layer
}

type sourceFile struct {
	*ast.File
	path      string // from the top of the repository
	positions *token.FileSet
}

func (f sourceFile) place(node ast.Node) string {
	return f.path + ":" + strconv.Itoa(f.positions.Position(node.Pos()).Line)
}

// goFiles parses every Go file of the repository, for every system.
func goFiles(t *testing.T) []sourceFile {
	var files []sourceFile
	positions := token.NewFileSet()
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.Contains(name, "testdata/") {
			return err
		}
		file, err := parser.ParseFile(positions, "../"+name, nil, parser.SkipObjectResolution)
		files = append(files, sourceFile{File: file, path: name, positions: positions})
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d files: %v", len(files), err)
	}
	return files
}

// sourceFiles leaves out tests, and the tools that are no part of the product.
func sourceFiles(t *testing.T) []sourceFile {
	return slices.DeleteFunc(goFiles(t), func(file sourceFile) bool {
		return strings.HasSuffix(file.path, "_test.go") ||
			strings.HasPrefix(file.path, "cmd/internal/interop/") ||
			strings.HasPrefix(file.path, "cmd/internal/release/")
	})
}

// eachNode visits the nodes of one type in files.
func eachNode[N ast.Node](files []sourceFile, visit func(sourceFile, N)) {
	for _, file := range files {
		for node := range ast.Preorder(file.File) {
			if typed, ok := node.(N); ok {
				visit(file, typed)
			}
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	for _, file := range sourceFiles(t) {
		folder := path.Dir(file.path)
		if layerOf(folder) < 0 {
			t.Errorf("%s is in no layer", file.path)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if !mayImport(folder, imported) {
				t.Errorf("%s must not import %s", file.path, imported)
			}
		}
	}
}

func mayImport(folder, imported string) bool {
	// Each of these libraries has one user, so that there is one way to do its job.
	soleUsers := map[string]string{
		"github.com/spf13/":           "cmd",
		"os/signal":                   "cmd",
		"github.com/fatih/":           "cmd/internal/render",
		"github.com/pelletier/":       "cmd/internal/tomlwalk",
		"mvdan.cc/sh/":                "cmd/internal/shellwords",
		"mcpcall/cmd/internal/lockv1": "cmd/internal/survey",
		"github.com/golang-jwt":       "session/oauth",
	}
	isProduct := !strings.HasPrefix(folder, "examples/") && folder != "session/sessiontest"
	for library, user := range soleUsers {
		if isProduct && strings.HasPrefix(imported, library) {
			return folder == user
		}
	}
	own, isOwn := strings.CutPrefix(imported, "mcpcall/")
	switch {
	case !isOwn:
		return true
	case strings.HasPrefix(folder, "examples/"):
		return own == "jsonrpc"
	}
	return own != "session/sessiontest" && layerOf(own) >= layerOf(folder)
}

// TestOneWayToDoIt holds the calls that only some packages may make.
func TestOneWayToDoIt(t *testing.T) {
	rules := []struct {
		calls  []string
		only   []string // the folders that may, or else
		never  []string // those that may not
		reason string
	}{{
		calls:  []string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln"},
		only:   []string{".", "examples/mdkb", "session/sessiontest"},
		reason: "exiting anywhere else would leave servers running",
	}, {
		calls:  []string{"session.Open"},
		only:   internal("connect"),
		reason: "there is one way to reach a server",
	}, {
		calls: []string{"os.Stdin", "os.Stdout", "os.Stderr"},
		// calllog only makes sure that its file is neither of them.
		only:   []string{"cmd", "cmd/internal/calllog", "examples/mdkb", "examples/bad", "session/sessiontest"},
		reason: "a package writes to the streams that it is given",
	}, {
		calls:  []string{"context.WithTimeout", "context.WithDeadline", "context.Background"},
		never:  internal("connect", "elicit"),
		reason: "the caller owns the deadline",
	}}
	eachNode(sourceFiles(t), func(file sourceFile, selector *ast.SelectorExpr) {
		folder := path.Dir(file.path)
		for _, rule := range rules {
			isBarred := slices.Contains(rule.never, folder) || rule.only != nil && !slices.Contains(rule.only, folder)
			if isBarred && slices.Contains(rule.calls, dottedName(selector)) {
				t.Errorf("%s uses %s, but %s", file.place(selector), dottedName(selector), rule.reason)
			}
		}
	})
}

// dottedName spells an expression such as a.b.c, and is "" for any other.
func dottedName(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.StarExpr:
		return dottedName(expression.X)
	case *ast.SelectorExpr:
		return dottedName(expression.X) + "." + expression.Sel.Name
	}
	return ""
}

// A struct that holds the app can reach everything, so its needs cannot be seen.
func TestNoStructHoldsTheApp(t *testing.T) {
	eachNode(sourceFiles(t), func(file sourceFile, structure *ast.StructType) {
		for _, field := range structure.Fields.List {
			if dottedName(field.Type) == "app" {
				t.Errorf("%s holds the app", file.place(field))
			}
		}
	})
}

// Package cmd builds options, and the packages below only read them.
func TestOptionsAreNotState(t *testing.T) {
	files := slices.DeleteFunc(sourceFiles(t), func(file sourceFile) bool {
		return !strings.HasPrefix(file.path, "cmd/internal/")
	})
	eachNode(files, func(file sourceFile, assignment *ast.AssignStmt) {
		for _, changed := range assignment.Lhs {
			if name := dottedName(changed); strings.Contains(strings.ToLower(name), "options.") {
				t.Errorf("%s changes %s", file.place(changed), name)
			}
		}
	})
}

// What is known of an MCP client belongs in its row in package clients.
func TestClientsAreNotComparedByName(t *testing.T) {
	isClientName := func(expression ast.Expr) bool {
		name := dottedName(expression)
		return strings.HasSuffix(name, ".Client") || strings.HasSuffix(strings.ToLower(name), "client.name")
	}
	files := sourceFiles(t)
	eachNode(files, func(file sourceFile, comparison *ast.BinaryExpr) {
		literal, isLiteral := comparison.Y.(*ast.BasicLit)
		isEquality := comparison.Op == token.EQL || comparison.Op == token.NEQ
		if isEquality && isLiteral && literal.Value != `""` && isClientName(comparison.X) {
			t.Errorf("%s compares a client's name", file.place(comparison))
		}
	})
	eachNode(files, func(file sourceFile, choice *ast.SwitchStmt) {
		if isClientName(choice.Tag) {
			t.Errorf("%s switches on a client's name", file.place(choice))
		}
	})
}

// A header may only declare the value that its condition tests.
func TestNoStatementHidesInAHeader(t *testing.T) {
	check := func(file sourceFile, statement ast.Stmt, condition ast.Expr) {
		if statement != nil && !declaresValueOf(statement, condition) {
			t.Errorf("%s: give this statement a line of its own", file.place(statement))
		}
	}
	files := goFiles(t)
	eachNode(files, func(file sourceFile, header *ast.IfStmt) { check(file, header.Init, header.Cond) })
	eachNode(files, func(file sourceFile, header *ast.SwitchStmt) { check(file, header.Init, header.Tag) })
}

func declaresValueOf(statement ast.Stmt, condition ast.Expr) bool {
	declaration, ok := statement.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE || len(declaration.Rhs) != 1 || condition == nil {
		return false
	}
	for node := range ast.Preorder(condition) {
		used, isName := node.(*ast.Ident)
		if isName && slices.ContainsFunc(declaration.Lhs, func(e ast.Expr) bool { return dottedName(e) == used.Name }) {
			return true
		}
	}
	return false
}
