package launcher

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

const (
	uvValues = "-w --with --with-editable --with-requirements -p --python --directory --project --env-file --index " +
		"--default-index -i --index-url --extra-index-url -f --find-links -P --upgrade-package -C --config-setting " +
		"--exclude-newer --refresh-package --reinstall-package --cache-dir --config-file --from -c --constraints -b " +
		"--build-constraints --overrides --package --extra --group --only-group --no-group --no-extra --prerelease " +
		"--resolution --index-strategy --keyring-provider --link-mode --color --python-preference --allow-insecure-host"
	uvSwitches = "-q --quiet -v --verbose -n -U --upgrade --refresh --reinstall --isolated --offline --native-tls --frozen " +
		"--locked --active --exact --all-extras --all-groups --all-packages --dev --only-dev -s --script -m --module " +
		"--managed-python --preview --compile-bytecode"
)

func (r *Run) readUV(args []Word) *Word {
	uv := syntax{values: uvValues, switches: uvSwitches, others: isInDoubt, clusters: true}
	found, rest := uv.scan(args)
	if r.Launcher == "uv" {
		var isTool, runs bool
		rest, isTool = cut(rest, "tool")
		if rest, runs = cut(rest, "run"); !runs {
			rest = nil
		} else if r.Launcher = "uv run"; isTool {
			r.Launcher = "uv tool run"
		}
		var more flags
		more, rest = uv.scan(rest)
		found = append(found, more...)
	}
	if len(rest) == 0 {
		r.giveUp()
		return nil
	}
	r.moveTo(found.last("--directory"))
	if r.Args = rest[1:]; r.Launcher == "uv run" {
		r.readUVRun(found, rest[0].Text)
	} else if from := found.values("--from"); len(from) > 0 {
		r.addPython(from[len(from)-1], "==")
	} else {
		r.addPython(rest[0], "@")
	}
	for _, with := range found.values("-w --with --with-editable") {
		for _, text := range splitRequirements(with.Text) {
			r.addPython(Word{text, with.Index}, "==")
		}
	}
	for _, file := range found.values("--with-requirements") {
		r.Source = cmp.Or(r.Source, &Source{Language: Python, Installs: true, NoProject: true})
		r.Source.Requirements = append(r.Source.Requirements, file.Text)
	}
	return nil
}

func (r *Run) readUVRun(found flags, target string) {
	r.Source = &Source{
		Language: Python, Folder: cmp.Or(found.last("--project"), "."), Installs: true, Lock: "uv.lock",
		NoProject: found.has("--no-project"), Upgrades: found.has("-U --upgrade -P --upgrade-package"),
	}
	switch {
	case strings.Contains(target, "://"):
		r.Source = nil
		r.giveUp()
	case path.Ext(target) == ".py" || found.has("-s --script"):
		r.Source.Script = target
	}
}

// splitRequirements cuts "a,b>=1,<2" at the commas that start another package.
func splitRequirements(list string) []string {
	var requirements []string
	start, inExtras := 0, false
	for i, c := range list {
		if inExtras = c == '[' || inExtras && c != ']'; c != ',' || inExtras {
			continue
		}
		if next := strings.TrimLeft(list[i+1:], " "); next != "" && !strings.ContainsAny(next[:1], "<>=!~") {
			requirements, start = append(requirements, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(requirements, strings.TrimSpace(list[start:]))
}

// addPython enters a requirement. exactly is the sign that pins one here.
func (r *Run) addPython(word Word, exactly string) {
	p := Package{Word: word}
	required, isNamed := versions.ParseRequirement(word.Text)
	address := word.Text
	if isNamed {
		p.Name, address = required.Name, required.URL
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
		if p.Form = strings.TrimSuffix(repository+"@COMMIT#"+fragment, "#"); !strings.Contains(address, "git+") {
			p.Form = "NAME==VERSION"
		}
		r.add(p, versions.PythonURL(address).Reach == versions.Exact)
	case !isNamed && !IsHidden(word.Text):
		r.giveUp()
	default:
		if address != "" { // uv's name@1.2.3
			required.Specifier = "==" + address
		}
		p.Form, p.Lookup = required.Head+exactly+"VERSION", "pip index versions "+required.Name
		r.add(p, isNamed && versions.Python(required.Specifier).Reach == versions.Exact)
	}
}

func (r *Run) readPipx(args []Word) *Word {
	pipx := syntax{values: "--spec --with --python --python-args --pip-args -i --index-url --backend"}
	_, rest := pipx.scan(args)
	rest, runs := cut(rest, "run")
	found, rest := pipx.scan(rest)
	if !runs || len(rest) == 0 {
		r.giveUp()
		return nil
	}
	r.Launcher, r.Args = "pipx run", rest[1:]
	switch specs := found.values("--spec"); {
	case len(specs) > 0:
		r.addPython(specs[len(specs)-1], "==")
	case path.Ext(rest[0].Text) == ".py" && !strings.Contains(rest[0].Text, "://"):
		r.Source = &Source{Language: Python, Script: rest[0].Text, Installs: true, NoProject: true}
	default:
		r.addPython(rest[0], "==")
	}
	for _, with := range found.values("--with") {
		r.addPython(with, "==")
	}
	return nil
}

func isPython(name string) bool {
	return wordlist.Has("python pythonw py pypy", strings.TrimRight(name, "0123456789."))
}

// environmentOf returns the folder that holds the virtual environment of a
// program, or "" if it is in none.
func environmentOf(program string) string {
	scripts := path.Dir(slashes(program))
	if environment := path.Dir(scripts); wordlist.Has("bin Scripts", path.Base(scripts)) && wordlist.Has(".venv venv .env env", path.Base(environment)) {
		return path.Dir(environment)
	}
	return ""
}

func (r *Run) readPython(args []Word) *Word {
	dashM := slices.IndexFunc(args, func(w Word) bool { return w.Text == "-m" })
	found, rest := syntax{values: "-X -W -c -m"}.scan(args)
	switch module := found.last("-m"); {
	case wordlist.Has("uv pipx", module) && dashM >= 0:
		r.Launcher = module
		return readerOf(module)(r, args[dashM+2:])
	case module != "":
		r.Source, r.Args = &Source{Language: Python, Folder: ".", Module: module}, args
	case len(rest) == 0 || found.has("-c"):
		r.giveUp()
	default:
		r.Source, r.Args = &Source{Language: Python, Script: rest[0].Text}, rest[1:]
	}
	return nil
}

// readPythonProject takes "poetry run" and its like, which install nothing.
func (r *Run) readPythonProject(args []Word) *Word {
	manager := syntax{values: "-C --directory -P -p --project"}
	found, rest := manager.scan(args)
	rest, runs := cut(rest, "run")
	more, rest := manager.scan(rest)
	if found = append(found, more...); !runs {
		r.giveUp()
		return nil
	}
	r.moveTo(found.last("-C --directory"))
	r.Source, r.Args = &Source{Language: Python, Folder: cmp.Or(found.last("-P -p --project"), ".")}, rest
	return nil
}

// readPythonRunner takes the SDKs' own "mcp run server.py:app".
func (r *Run) readPythonRunner(args []Word) *Word {
	r.Args = args
	for _, word := range args {
		if file, _, _ := strings.Cut(word.Text, ".py:"); file != word.Text || path.Ext(file) == ".py" {
			r.Source = &Source{Language: Python, Script: strings.TrimSuffix(file, ".py") + ".py"}
			return nil
		}
	}
	r.giveUp()
	return nil
}
