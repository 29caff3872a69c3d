package report

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// InRepository returns a file's path from the repository's root, with forward slashes, which
// is how a code host finds it. For a file outside, it returns the absolute path and false.
func InRepository(file string) (path string, isInside bool) {
	here := realPath(".")
	// A host shows nothing on a link, so a link's own path counts only if it leads outside.
	target := realPath(file)
	link := filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))
	roots := []string{cmp.Or(gitRoot(here), gitRoot(filepath.Dir(link)), here)}
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		roots = []string{checkoutIn(realPath(workspace), here), roots[0]}
	}
	for _, root := range roots {
		for _, candidate := range []string{target, link} {
			if relative, err := filepath.Rel(root, candidate); err == nil && filepath.IsLocal(relative) {
				return filepath.ToSlash(relative), true
			}
		}
	}
	return filepath.ToSlash(target), false
}

// checkoutIn returns the outermost repository between a workspace and a folder, since a job
// may check out into a subfolder, and a submodule is no root. Without one it is the workspace.
func checkoutIn(workspace, folder string) string {
	checkout := workspace
	for root := gitRoot(folder); root != ""; root = gitRoot(filepath.Dir(root)) {
		if relative, err := filepath.Rel(workspace, root); err != nil || !filepath.IsLocal(relative) {
			break
		}
		checkout = root
		if root == workspace {
			break
		}
	}
	return checkout
}

// realPath returns an absolute path, without links as far as it exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if filepath.IsLocal(path) || strings.HasPrefix(path, "..") {
		// The working folder may be known by a link, whose parent is another.
		here, _ := os.Getwd()
		resolved, _ := filepath.EvalSymlinks(here)
		return filepath.Join(cmp.Or(resolved, here), path)
	}
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

// gitRoot returns the nearest folder with a .git, which in a worktree is a file, or "".
func gitRoot(folder string) string {
	for {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return ""
		}
		folder = parent
	}
}
