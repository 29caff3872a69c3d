package launcher

import (
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

const (
	npmValues   = "--package -c --call -w --workspace --cache --registry --userconfig --shell --prefix -C"
	npmSwitches = "-y --yes -q --quiet -s --silent --no --offline --prefer-offline " +
		"--prefer-online --ignore-existing --ignore-scripts --legacy-peer-deps --verbose " +
		"-f --force -g --global --workspaces"
	nodeValues = "-r --require --import --loader --experimental-loader --env-file -e --eval " +
		"-C --conditions --tsconfig -P --project"
)

func (r *Run) readNpx(args []Word) *Word {
	npx := syntax{values: "-p " + npmValues, switches: npmSwitches, others: takesNextWord}
	found, rest := npx.scan(args)
	return r.readExec(found, found.values("-p --package"), rest)
}

// readExec takes the flags of npx or npm exec, and the words after them.
func (r *Run) readExec(found flags, packages, rest []Word) *Word {
	if calls := found.values("-c --call"); len(calls) > 0 {
		if len(packages) == 0 {
			return &calls[0]
		}
		rest = slices.Concat(split(calls[0], shellwords.POSIX)...)
	}
	r.flags = found
	r.fetchNPM(packages, rest, true)
	return nil
}

func (r *Run) readPackageManager(args []Word) *Word {
	manager := r.Launcher
	general := syntax{values: npmValues + " --dir --cwd --filter -F", switches: npmSwitches + " --bun"}
	if manager != "npm" {
		// Only npm's -c takes a value.
		general.values = strings.Replace(general.values, " -c ", " ", 1)
		general.switches += " -c"
	}
	found, rest := general.scan(args)
	r.moveTo(found.last("--dir --cwd --prefix -C"))
	command := first(rest)
	switch {
	case manager == "npm" && wordlist.Has("exec x", command):
		r.Launcher = "npm exec"
		general.others = takesNextWord
		more, plain := general.scanAll(rest[1:])
		found = append(found, more...)
		return r.readExec(found, found.values("--package"), plain)
	case command == "dlx" && manager != "npm", command == "x" && manager == "bun":
		r.Launcher = manager + " " + command
		r.flags = found
		return r.readDlx(slices.Concat(packageFlags(found), rest[1:]))
	case manager == "bun" && slices.ContainsFunc(rest, isScriptWord):
		return r.readNode(rest)
	case command == "":
		r.markUnknown()
	default: // a script of package.json
		more, _ := general.scanAll(rest)
		r.moveTo(more.last("--dir --cwd --prefix -C"))
		r.Source = &Source{Language: JavaScript, Folder: "."}
		r.Args = rest[1:]
		tool, _ := cut(rest, "exec run")
		r.Tool = first(tool)
	}
	return nil
}

// packageFlags returns the --package flags that pnpm takes before dlx.
func packageFlags(found flags) []Word {
	var words []Word
	for _, value := range found.values("--package") {
		words = append(words, Word{"--package", value.Index}, value)
	}
	return words
}

func (r *Run) readDlx(args []Word) *Word {
	found, rest := syntax{values: "-p --package --allow-build --registry --reporter"}.scan(args)
	r.flags = append(r.flags, found...)
	r.fetchNPM(found.values("-p --package"), rest, strings.HasPrefix(r.Launcher, "bun"))
	return nil
}

// fetchNPM records the named packages, or else the first of rest as a package.
func (r *Run) fetchNPM(packages, rest []Word, prefersInstalled bool) {
	if len(packages) == 0 {
		packages = rest[:min(1, len(rest))]
	}
	if len(packages) == 0 {
		r.markUnknown()
	}
	r.Args = afterFirst(rest)
	for _, word := range packages {
		r.addNPM(word, prefersInstalled)
	}
	if name, _ := SplitNPM(first(rest)); wordlist.Has("tsx ts-node node", name) {
		r.readNode(r.Args)
	}
}

// SplitNPM cuts name@range in two. A scope's @ belongs to the name.
func SplitNPM(spec string) (name, version string) {
	if at := strings.IndexByte(spec[min(1, len(spec)):], '@'); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

// addNPM records the npm package, Git repository or local folder that word names.
func (r *Run) addNPM(word Word, prefersInstalled bool) {
	spec := word.Text
	name, version := SplitNPM(spec)
	isShorthand := !strings.HasPrefix(name, "@") && strings.Contains(name, "/") // owner/repository
	if isPath(spec) || strings.Contains(name, ":") || isShorthand {
		name = ""
		version = spec
	}
	if aliased, isAlias := strings.CutPrefix(version, "npm:"); isAlias {
		name, version = SplitNPM(aliased)
	}
	p := Package{Word: word, Name: name}
	local, hasFileScheme := strings.CutPrefix(version, "file:")
	isLocal := hasFileScheme || isPath(local)
	isURL := strings.ContainsAny(version, "/:") && !hasPrefix(version, "$", "{")
	switch {
	case isLocal && strings.HasSuffix(local, ".tgz"):
		r.add(p, true)
	case isLocal:
		r.Source = &Source{Language: JavaScript, Folder: local}
	case isURL:
		address, reference, _ := strings.Cut(spec, "#")
		p.Form = address + "#COMMIT"
		if strings.HasSuffix(address, ".tgz") || strings.HasSuffix(address, ".tar.gz") {
			p.Form = "NAME@VERSION"
		}
		r.add(p, versions.IsCommit(reference))
	default:
		p.Registry = NPM
		p.Version = version
		p.before = strings.TrimSuffix(strings.TrimSuffix(spec, version), "@") + "@"
		p.Form = p.At("VERSION")
		p.Lookup = "npm view " + name + " version"
		p.PrefersInstalled = prefersInstalled
		p.MayBeInstalled = prefersInstalled && spec == name
		r.add(p, versions.NPM(version).Reach == versions.Exact)
	}
}

func isJavaScript(file string) bool {
	return wordlist.Has(".js .mjs .cjs .ts .mts .cts .jsx .tsx", path.Ext(file))
}

func isScriptWord(word Word) bool { return isJavaScript(word.Text) }

func (r *Run) readNode(args []Word) *Word {
	args, _ = cut(args, "watch run")
	found, rest := syntax{values: nodeValues}.scan(args)
	if len(rest) == 0 || found.has("-e --eval") {
		r.markUnknown()
		return nil
	}
	r.Source = &Source{Language: JavaScript, Script: rest[0].Text}
	r.Args = rest[1:]
	return nil
}

func (r *Run) readDeno(args []Word) *Word {
	r.Launcher = "deno run"
	deno := syntax{values: "--import-map -c --config --cert --location --seed -L --log-level"}
	found, rest, _ := deno.scanSubcommand(args, "run x serve")
	lock := "deno.lock"
	if named := found.last("--lock"); named != "" {
		lock = named
	} else if found.has("--lock") && wordlist.Has(".lock .json", path.Ext(first(rest))) {
		lock = rest[0].Text
		_, rest = deno.scan(rest[1:])
	}
	if found.has("--no-lock") {
		lock = ""
	}
	target := first(rest)
	switch {
	case hasPrefix(target, "npm:", "jsr:"):
		r.addDeno(rest[0], lock)
	case isJavaScript(target) && !strings.Contains(target, "://"):
		r.Source = &Source{Language: JavaScript, Script: target, Installs: true, Lock: lock}
	default:
		r.markUnknown()
	}
	r.Args = afterFirst(rest)
	return nil
}

// addDeno records a package that is written as in npm:@scope/name@version/file.
func (r *Run) addDeno(word Word, lock string) {
	registry, spec, _ := strings.Cut(word.Text, ":")
	scope := ""
	if strings.HasPrefix(spec, "@") {
		scope = spec[:strings.IndexByte(spec, '/')+1]
	}
	unscoped, file, _ := strings.Cut(spec[len(scope):], "/")
	name, version := SplitNPM(scope + unscoped)
	p := Package{Word: word, Name: name, Version: version, Lock: lock}
	p.before = registry + ":" + name + "@"
	p.after = strings.TrimSuffix("/"+file, "/")
	p.Form = p.At("VERSION")
	if registry == "npm" {
		p.Registry = NPM
	}
	r.add(p, versions.NPM(version).Reach == versions.Exact)
}
