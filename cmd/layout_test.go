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

// layers lists the packages from the top down. One may import only from its own
// layer or a lower one.
var layers = [][]string{
	{"."},
	{"cmd"},
	{"cmd/internal/"},
	{"session"},
	{"session/oauth"},
	{"session/transport"},
	{"session/internal/", "session/sessiontest", "examples/"},
	{"jsonrpc"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(members []string) bool {
		return slices.ContainsFunc(members, func(member string) bool {
			return folder == member || strings.HasSuffix(member, "/") && strings.HasPrefix(folder, member)
		})
	})
}

// eachSourceFile visits the product's Go files, for every system.
func eachSourceFile(t *testing.T, visit func(name string, file *ast.File)) {
	visited := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		isTool := strings.HasPrefix(name, "cmd/internal/interop/") || strings.HasPrefix(name, "cmd/internal/release/") || strings.Contains(name, "testdata/")
		if err != nil || isTool || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.SkipObjectResolution)
		if err == nil {
			visited++
			visit(name, file)
		}
		return err
	})
	if err != nil || visited == 0 {
		t.Fatalf("read %d files: %v", visited, err)
	}
}

func TestImportsPointDown(t *testing.T) {
	eachSourceFile(t, func(name string, file *ast.File) {
		folder := path.Dir(name)
		if layerOf(folder) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			own, isOwn := strings.CutPrefix(imported, "mcpcall/")
			switch {
			case isOwn && layerOf(own) < layerOf(folder),
				isOwn && strings.HasPrefix(folder, "examples/") && own != "jsonrpc",
				own == "session/sessiontest",
				imported == "github.com/fatih/color" && folder != "cmd/internal/render",
				strings.HasPrefix(imported, "github.com/spf13/") && folder != "cmd":
				t.Errorf("%s must not import %s", name, imported)
			}
		}
	})
}

// Exiting anywhere else would leave servers running.
func TestOnlyMainExits(t *testing.T) {
	eachSourceFile(t, func(name string, file *ast.File) {
		if file.Name.Name == "main" || file.Name.Name == "sessiontest" {
			return
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && (selector.Sel.Name == "Exit" || strings.HasPrefix(selector.Sel.Name, "Fatal")) {
				if owner, ok := selector.X.(*ast.Ident); ok && (owner.Name == "os" || owner.Name == "log") {
					t.Errorf("%s calls %s.%s", name, owner.Name, selector.Sel.Name)
				}
			}
		}
	})
}
