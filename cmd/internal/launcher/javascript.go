package launcher

import (
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

const (
	npmValues   = "--package -c --call -w --workspace --cache --registry --userconfig --shell --prefix -C"
	npmSwitches = "-y --yes -q --quiet -s --silent --no --offline --prefer-offline --prefer-online --ignore-existing " +
		"--ignore-scripts --legacy-peer-deps --verbose -f --force -g --global --workspaces"
)

func (r *Run) readNpx(args []Word) *Word {
	found, rest := syntax{values: "-p " + npmValues, switches: npmSwitches, others: takesPlainWord}.scan(args)
	return r.readExec(found, found.values("-p --package"), rest)
}

// readExec takes the flags of npx or npm exec, and the words after them.
func (r *Run) readExec(found flags, packages, rest []Word) *Word {
	if calls := found.values("-c --call"); len(calls) > 0 {
		if len(packages) == 0 {
			return &calls[0]
		}
		rest = slices.Concat(split(calls[0], posix)...)
	}
	r.fetchNPM(packages, rest, true)
	return nil
}

func (r *Run) readPackageManager(args []Word) *Word {
	manager := r.Launcher
	general := syntax{values: npmValues + " --dir --cwd --filter -F", switches: npmSwitches + " --bun"}
	if manager != "npm" {
		general.values, general.switches = strings.Replace(general.values, " -c ", " ", 1), general.switches+" -c"
	}
	found, rest := general.scan(args)
	r.moveTo(found.last("--dir --cwd --prefix -C"))
	switch command := first(rest); {
	case manager == "npm" && wordlist.Has("exec x", command):
		r.Launcher, general.others = "npm exec", takesPlainWord
		more, plain := general.scanAll(rest[1:])
		found = append(found, more...)
		return r.readExec(found, found.values("--package"), plain)
	case command == "dlx" && manager != "npm", command == "x" && manager == "bun":
		r.Launcher = manager + " " + command
		return r.readDlx(slices.Concat(packageFlags(found), rest[1:]))
	case manager == "bun" && slices.ContainsFunc(rest, isScriptWord):
		return r.readNode(rest)
	case command == "":
		r.giveUp()
	default: // a script of package.json
		more, _ := general.scanAll(rest)
		r.moveTo(more.last("--dir --cwd --prefix -C"))
		r.Source, r.Args = &Source{Language: JavaScript, Folder: "."}, rest[1:]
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
	r.fetchNPM(found.values("-p --package"), rest, strings.HasPrefix(r.Launcher, "bun"))
	return nil
}

// fetchNPM takes the named packages, or else the first of rest.
func (r *Run) fetchNPM(packages, rest []Word, prefersInstalled bool) {
	if len(packages) == 0 {
		packages = rest[:min(1, len(rest))]
	}
	if len(packages) == 0 {
		r.giveUp()
	}
	r.Args = rest[min(1, len(rest)):]
	for _, word := range packages {
		r.addNPM(word, word.Text, prefersInstalled)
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

// addNPM enters spec, which is the end of word.
func (r *Run) addNPM(word Word, spec string, prefersInstalled bool) {
	name, version := SplitNPM(spec)
	if isPath(spec) || strings.Contains(name, ":") || !strings.HasPrefix(name, "@") && strings.Contains(name, "/") {
		name, version = "", spec
	}
	if aliased, isAlias := strings.CutPrefix(version, "npm:"); isAlias {
		name, version = SplitNPM(aliased)
	}
	p := Package{Word: word, Name: name}
	switch local := strings.TrimPrefix(version, "file:"); {
	case isPath(local) || local != version:
		if strings.HasSuffix(local, ".tgz") {
			r.add(p, true)
		} else {
			r.Source = &Source{Language: JavaScript, Folder: local}
		}
	case strings.ContainsAny(version, "/:") && !hasPrefix(version, "$", "{"):
		address, reference, _ := strings.Cut(word.Text, "#")
		if p.Form = address + "#COMMIT"; strings.HasSuffix(address, ".tgz") || strings.HasSuffix(address, ".tar.gz") {
			p.Form = "NAME@VERSION"
		}
		r.add(p, versions.IsCommit(reference))
	default:
		p.Form = strings.TrimSuffix(strings.TrimSuffix(word.Text, version), "@") + "@VERSION"
		p.Lookup, p.MayBeInstalled = "npm view "+name+" version", prefersInstalled && spec == name
		r.add(p, versions.NPM(version).Reach == versions.Exact)
	}
}

func isJavaScript(file string) bool {
	return wordlist.Has(".js .mjs .cjs .ts .mts .cts .jsx .tsx", path.Ext(file))
}

func isScriptWord(word Word) bool { return isJavaScript(word.Text) }

func (r *Run) readNode(args []Word) *Word {
	args, _ = cut(args, "watch run")
	found, rest := syntax{values: "-r --require --import --loader --experimental-loader --env-file -e --eval -C --conditions --tsconfig -P --project"}.scan(args)
	if len(rest) == 0 || found.has("-e --eval") {
		r.giveUp()
		return nil
	}
	r.Source, r.Args = &Source{Language: JavaScript, Script: rest[0].Text}, rest[1:]
	return nil
}

func (r *Run) readDeno(args []Word) *Word {
	r.Launcher = "deno run"
	flagged := syntax{values: "--import-map -c --config --cert --location --seed -L --log-level"}
	found, rest := flagged.scan(args)
	rest, _ = cut(rest, "run x serve")
	more, rest := flagged.scan(rest)
	found = append(found, more...)
	lock := "deno.lock"
	if named := found.last("--lock"); named != "" {
		lock = named
	} else if found.has("--lock") && wordlist.Has(".lock .json", path.Ext(first(rest))) {
		lock = rest[0].Text
		_, rest = flagged.scan(rest[1:])
	}
	if found.has("--no-lock") {
		lock = ""
	}
	switch target := first(rest); {
	case hasPrefix(target, "npm:", "jsr:"):
		spec, scope := target[len("npm:"):], ""
		if strings.HasPrefix(spec, "@") {
			scope = spec[:strings.IndexByte(spec, '/')+1]
		}
		spec, inner, _ := strings.Cut(spec[len(scope):], "/") // a file within the package
		name, version := SplitNPM(scope + spec)
		p := Package{Word: rest[0], Name: name, Form: strings.TrimSuffix(target[:len("npm:")]+name+"@VERSION/"+inner, "/"), Lock: lock}
		r.add(p, versions.NPM(version).Reach == versions.Exact)
	case isJavaScript(target) && !strings.Contains(target, "://"):
		r.Source = &Source{Language: JavaScript, Script: target, Installs: true, Lock: lock}
	default:
		r.giveUp()
	}
	r.Args = rest[min(1, len(rest)):]
	return nil
}
