package launcher

import (
	"cmp"
	"path"
	"strings"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

const (
	uvValues = "-w --with --with-editable --with-requirements -p --python --directory " +
		"--project --env-file --index --default-index -i --index-url --extra-index-url " +
		"-f --find-links -P --upgrade-package -C --config-setting --exclude-newer " +
		"--refresh-package --reinstall-package --cache-dir --config-file --from " +
		"-c --constraints -b --build-constraints --overrides --package --extra --group " +
		"--only-group --no-group --no-extra --prerelease --resolution --index-strategy " +
		"--keyring-provider --link-mode --color --python-preference --allow-insecure-host " +
		"--no-binary-package --no-build-package --no-build-isolation-package --no-editable-package " +
		"--no-sources-package --exclude-newer-package --python-platform --torch-backend --fork-strategy " +
		"--constraint --override --build-constraint --config-settings --trusted-host --preview-features"
	uvSwitches = "-q --quiet -v --verbose -n -U --upgrade --refresh --reinstall --isolated " +
		"--offline --native-tls --frozen --locked --active --exact --all-extras " +
		"--all-groups --all-packages --dev --only-dev -s --script -m --module " +
		"--managed-python --preview --compile-bytecode --system-certs --pre --inexact --editable --lfs " +
		"--force-reinstall --no-binary --no-build --no-build-isolation --no-cache --no-color --no-config " +
		"--no-default-groups --no-env-file --no-index --no-progress --no-project --no-python-downloads " +
		"--no-sources --no-sync"
	pipxValues   = "--spec --with --python --python-args --pip-args -i --index-url --backend"
	pipxSwitches = "-q --quiet -v --verbose --global --no-cache --path --pypackages " +
		"--fetch-missing-python --system-site-packages -e --editable"
)

func (r *Run) readUV(args []Word) *Word {
	uv := syntax{values: uvValues, switches: uvSwitches, clusters: true}
	found, rest := uv.scan(r.guesses, args)
	if r.Launcher == "uv" {
		afterTool, isTool := cut(rest, "tool")
		afterRun, runs := cut(afterTool, "run")
		if !runs {
			r.markUnknown()
			return nil
		}
		r.Launcher = "uv run"
		if isTool {
			r.Launcher = "uv tool run"
		}
		var more flags
		more, rest = uv.scan(r.guesses, afterRun)
		found = append(found, more...)
	}
	if len(rest) == 0 {
		r.markEmpty()
		return nil
	}
	r.moveTo(found.last("--directory"))
	r.flags = found
	r.Args = rest[1:]
	from := found.values("--from")
	switch {
	case r.Launcher == "uv run":
		r.readUVRun(found, rest[0].Text)
	case len(from) > 0:
		r.addPython(from[len(from)-1], "==")
	default:
		r.addPython(rest[0], "@")
	}
	r.addUVExtras(found)
	return nil
}

// addUVExtras records what --with and its like install beside the program.
func (r *Run) addUVExtras(found flags) {
	for _, with := range found.values("-w --with --with-editable") {
		for _, text := range splitRequirements(with.Text) {
			r.addDependency(Word{text, with.Index})
		}
	}
	for _, file := range found.values("--with-requirements") {
		r.Source = cmp.Or(r.Source, &Source{Language: Python, Installs: true, NoProject: true})
		r.Source.Requirements = append(r.Source.Requirements, file.Text)
	}
}

func (r *Run) readUVRun(found flags, target string) {
	r.Source = &Source{
		Language:  Python,
		Folder:    cmp.Or(found.last("--project"), "."),
		Installs:  true,
		Lock:      "uv.lock",
		NoProject: found.has("--no-project"),
		Upgrades:  found.has("-U --upgrade -P --upgrade-package"),
	}
	switch {
	case strings.Contains(target, "://"):
		r.Source = nil
		r.markUnknown()
	case path.Ext(target) == ".py" || found.has("-s --script"):
		r.Source.Script = target
	default:
		r.Tool = target
	}
}

// splitRequirements cuts "a,b>=1,<2" at the commas that start another package.
func splitRequirements(list string) []string {
	var requirements []string
	start := 0
	inExtras := false
	for i, c := range list {
		switch {
		case c == '[':
			inExtras = true
		case c == ']':
			inExtras = false
		case c == ',' && !inExtras && startsPackage(list[i+1:]):
			requirements = append(requirements, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return append(requirements, strings.TrimSpace(list[start:]))
}

func startsPackage(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && !strings.ContainsAny(text[:1], "<>=!~")
}

// addPython records a requirement. pinOperator is how the launcher pins a version.
func (r *Run) addPython(word Word, pinOperator string) {
	p := Package{Word: word}
	required, isNamed := versions.ParseRequirement(word.Text)
	address := word.Text
	if isNamed {
		p.Name = required.Name
		address = required.URL
	}
	folder, _, _ := strings.Cut(strings.TrimPrefix(address, "file://"), "[")
	switch {
	case strings.HasSuffix(word.Text, ".whl"):
		r.add(p, true)
	case isPath(folder):
		if r.Source == nil {
			r.Source = &Source{Language: Python, Folder: folder, Installs: true}
		} else if r.Source.Folder != folder {
			r.Unknown = "it installs a second local project, which mcpcall does not read"
		}
	case strings.Contains(address, "://"):
		repository, fragment, _ := strings.Cut(word.Text, "#")
		if at := strings.LastIndexByte(repository, '@'); at > strings.LastIndexByte(repository, '/') {
			repository = repository[:at]
		}
		p.Form = strings.TrimSuffix(repository+"@COMMIT#"+fragment, "#")
		if !strings.Contains(address, "git+") {
			p.Form = "NAME==VERSION"
		}
		r.add(p, versions.PythonURL(address).Reach == versions.Exact)
	case !isNamed && !IsHidden(word.Text):
		r.markUnknown()
	default:
		if address != "" { // uv's name@1.2.3
			required.Specifier = "==" + address
		}
		p.Form = required.Head + pinOperator + "VERSION"
		p.Lookup = "pip index versions " + required.Name
		isPinned := isNamed && versions.Python(required.Specifier).Reach == versions.Exact
		p.Registry = PyPI
		p.Version = cmp.Or(address, required.Specifier)
		p.before = required.Head + pinOperator
		p.after = required.Marker
		if exact := strings.TrimLeft(p.Version, "= "); isPinned && versions.IsRelease(exact) {
			// A pin keeps its own spelling.
			at := len(required.Head) + strings.Index(word.Text[len(required.Head):], exact)
			p.Version = exact
			p.before = word.Text[:at]
			p.after = word.Text[at+len(exact):]
		}
		r.add(p, isPinned)
	}
}

// addDependency records a requirement that is installed beside the program.
func (r *Run) addDependency(word Word) {
	count := len(r.Packages)
	r.addPython(word, "==")
	if len(r.Packages) > count {
		added := &r.Packages[count]
		added.IsConstraint = versions.Python(added.Version).Reach == versions.Bounded
	}
}

func (r *Run) readPipx(args []Word) *Word {
	pipx := syntax{values: pipxValues, switches: pipxSwitches, clusters: true}
	found, rest, runs := pipx.scanSubcommand(r.guesses, args, "run")
	if !runs || len(rest) == 0 {
		r.markUnknown()
		r.isEmpty = runs
		return nil
	}
	r.Launcher = "pipx run"
	r.flags = found
	r.Args = rest[1:]
	specs := found.values("--spec")
	switch {
	case len(specs) > 0:
		r.addPython(specs[len(specs)-1], "==")
	case path.Ext(rest[0].Text) == ".py" && !strings.Contains(rest[0].Text, "://"):
		r.Source = &Source{Language: Python, Script: rest[0].Text, Installs: true, NoProject: true}
	default:
		r.addPython(rest[0], "==")
	}
	for _, with := range found.values("--with") {
		r.addDependency(with)
	}
	return nil
}

func isPython(name string) bool {
	return wordlist.Has("python pythonw py pypy", strings.TrimRight(name, "0123456789."))
}

// projectOfVirtualEnvironment returns the folder that holds the virtual
// environment of a program, or "" if it is in none.
func projectOfVirtualEnvironment(program string) string {
	scripts := path.Dir(slashes(program))
	environment := path.Dir(scripts)
	inScripts := wordlist.Has("bin Scripts", path.Base(scripts))
	if inScripts && wordlist.Has(".venv venv .env env", path.Base(environment)) {
		return path.Dir(environment)
	}
	return ""
}

// useVirtualEnvironment takes "python -m" to run the project whose virtual
// environment the interpreter is in.
func (r *Run) useVirtualEnvironment(interpreter string) {
	if r.Source == nil || r.Source.Module == "" {
		return
	}
	if project := projectOfVirtualEnvironment(interpreter); project != "" {
		r.Source.Folder = project
		r.Source.Module = ""
	}
}

func (r *Run) readPython(args []Word) *Word {
	python := syntax{
		values:   "-X -W -c -m",
		switches: "-3 -b -B -d -E -i -I -O -P -q -R -s -S -u -v -x",
		final:    "-c -m",
		clusters: true,
	}
	found, rest := python.scan(r.guesses, args)
	module := found.last("-m")
	switch {
	case wordlist.Has("uv pipx", module):
		r.Launcher = module
		return readerOf(module)(r, rest)
	case module != "":
		r.Source = &Source{Language: Python, Folder: ".", Module: module}
		r.Module = module
		r.Args = args
	case found.has("-c"):
		r.markUnknown()
	case len(rest) == 0:
		r.markEmpty()
	default:
		r.Source = &Source{Language: Python, Script: rest[0].Text}
		r.Args = rest[1:]
	}
	return nil
}

// readPythonProject reads "poetry run" and its like, which install nothing.
func (r *Run) readPythonProject(args []Word) *Word {
	manager := syntax{values: "-C --directory -P -p --project", switches: "-q --quiet -v --verbose -n --no-*"}
	found, rest, runs := manager.scanSubcommand(r.guesses, args, "run")
	if !runs {
		r.markUnknown()
		return nil
	}
	r.moveTo(found.last("-C --directory"))
	r.Source = &Source{Language: Python, Folder: cmp.Or(found.last("-P -p --project"), ".")}
	r.Args = rest
	return nil
}

// readPythonRunner reads the SDKs' own "mcp run server.py:app".
func (r *Run) readPythonRunner(args []Word) *Word {
	r.Args = args
	for _, word := range args {
		file, _, namesObject := strings.Cut(word.Text, ".py:")
		if namesObject || path.Ext(file) == ".py" {
			r.Source = &Source{Language: Python, Script: strings.TrimSuffix(file, ".py") + ".py"}
			return nil
		}
	}
	r.markUnknown()
	return nil
}
