package installed

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pythonOfScript returns the distribution that installed a console script.
func pythonOfScript(program string) Package {
	resolved, err := filepath.EvalSymlinks(program) // pipx and uv link to their environments
	if err != nil || program == "" {
		return Package{}
	}
	file := "/" + filepath.Base(filepath.Dir(resolved)) + "/" + filepath.Base(resolved) + ","
	return distribution(resolved, ".."+file)
}

// pythonOfModule returns the distribution whose module python -m runs. A link is not
// followed, since a virtual environment's python is one.
func pythonOfModule(python, module string) Package {
	if python == "" {
		return Package{}
	}
	path := "\n" + strings.ReplaceAll(module, ".", "/")
	return distribution(python, path+".py,", path+"/__main__.py,")
}

// distribution returns the one, in the environment of program, whose list of files has one of records.
func distribution(program string, records ...string) Package {
	prefix := filepath.Dir(filepath.Dir(program))
	for _, pattern := range []string{"lib/python*/*-packages/*.dist-info", "Lib/site-packages/*.dist-info"} {
		folders, _ := fs.Glob(os.DirFS(prefix), pattern) // the pattern is sound
		for _, folder := range folders {
			folder = filepath.Join(prefix, folder)
			files := "\n" + read(filepath.Join(folder, "RECORD"))
			if slices.ContainsFunc(records, func(record string) bool { return strings.Contains(files, record) }) {
				metadata := read(filepath.Join(folder, "METADATA"))
				return Package{Name: field(metadata, "Name"), Version: field(metadata, "Version"), Folder: folder}
			}
		}
	}
	return Package{}
}

func field(metadata, name string) string {
	_, rest, _ := strings.Cut("\n"+metadata, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
