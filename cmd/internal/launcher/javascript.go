package launcher

import (
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

// The tables leave out what is rare, or differs between versions. That is read both ways.
const (
	npmValues = "--package -c --call -w --workspace --cache --registry --reg --userconfig --globalconfig " +
		"--prefix -C --script-shell --loglevel --logs-dir --logs-max --node-options --before --tag --scope " +
		"--omit --include --install-strategy --cpu --os --libc --proxy --https-proxy --noproxy --ca --cafile " +
		"--cert --key --otp --_auth --fetch-retries --fetch-timeout --maxsockets --user-agent --location " +
		"--_authToken --_password --allow-git"
	npmSwitches = "-y --yes --no -q --quiet -s --silent -d -dd -ddd --verbose -f --force -g --global " +
		"--offline --prefer-offline --prefer-online --ignore-scripts --foreground-scripts --legacy-peer-deps " +
		"--strict-peer-deps --engine-strict --strict-ssl --audit --fund --progress --update-notifier --timing " +
		"--workspaces --include-workspace-root --if-present --install-links --bin-links --package-lock " +
		"--package-lock-only --prefer-dedupe --production --dev --optional --json --parseable --long --unicode " +
		"--dry-run --all --link --save --save-dev --save-exact --save-prod --save-optional --save-peer " +
		"--save-bundle --shrinkwrap --global-style --legacy-bundling --rebuild-bundle --read-only --provenance " +
		"--description --allow-same-version --commit-hooks --git-tag-version --sign-git-commit --sign-git-tag " +
		"--format-package-lock --include-staged --omit-lockfile-registry-resolved --workspaces-update " +
		"--expect-results --diff-ignore-all-space --diff-name-only --diff-no-prefix --diff-text --no-color"
	pnpmValues = "--package --allow-build --registry --reporter --loglevel -C --dir --prefix -F --filter " +
		"--cpu --os --libc --use-node-version"
	pnpmSwitches = "-c --shell-mode -s --silent -q --quiet --verbose -p --parseable -w --workspace-root " +
		"-r --recursive --stream --use-stderr --ignore-workspace --no-color"
	// Yarn has a few of these, and gives none another meaning.
	bunValues   = "-p --package --cwd --env-file --registry --minimum-release-age --ca --cafile -F --filter"
	bunSwitches = "-y -q --quiet -s --silent --verbose -b --bun --no-install --trust --ignore-scripts " +
		"--use-system-ca --watch --hot --smol"
	nodeValues = "-r --require --import --loader --experimental-loader --env-file --env-file-if-exists " +
		"-e --eval -p --print -C --conditions --disable-warning --title --preload --cwd --tsconfig -P --project"
	nodeSwitches = "--no-* --enable-source-maps --experimental-modules --experimental-vm-modules " +
		"--experimental-strip-types --experimental-transform-types --experimental-sqlite --experimental-fetch " +
		"--expose-gc --inspect --inspect-brk --preserve-symlinks --trace-warnings --trace-deprecation " +
		"--trace-uncaught --use-system-ca --use-openssl-ca --permission --watch --hot --smol --bun --silent " +
		"--esm -T --transpile-only --inspect-wait"
	denoValues = "--import-map -c --config --cert --location --seed -L --log-level --conditions --ext " +
		"--minimum-dependency-age --preload --require -p --package"
	denoSwitches = "--no-* --allow-* --deny-* --unstable-* -A -R -W -I -N -E -S -P -q --quiet -r --reload " +
		"-y --yes --cached-only --check --env --env-file --frozen --lock --node-modules-dir --vendor --watch " +
		"--inspect --inspect-brk --inspect-wait"
)

// syntaxOf returns how a package manager reads its flags.
func syntaxOf(manager string) syntax {
	switch {
	case strings.HasPrefix(manager, "npm"):
		return syntax{values: npmValues, switches: npmSwitches, isNPM: true}
	case strings.HasPrefix(manager, "pnp"):
		return syntax{values: pnpmValues, switches: pnpmSwitches}
	}
	return syntax{values: bunValues, switches: bunSwitches}
}

func (r *Run) readNpx(args []Word) *Word {
	npx := syntax{
		values:   npmValues + " -p --shell -n --node-arg --npm",
		switches: npmSwitches + " --no-install --ignore-existing",
		isNPM:    true,
		isNpx:    true,
	}
	found, rest := npx.scan(r.guesses, args)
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
	general := syntaxOf(manager)
	found, rest := general.scan(r.guesses, args)
	r.moveTo(found.last("--dir --cwd --prefix -C"))
	command := first(rest)
	switch {
	case manager == "npm" && wordlist.Has("exec x", command):
		r.Launcher = "npm exec"
		more, plain := general.scanAll(r.guesses, rest[1:])
		found = append(found, more...)
		return r.readExec(found, found.values("--package"), plain)
	case command == "dlx" && manager != "npm", command == "x" && manager == "bun":
		r.Launcher = manager + " " + command
		r.flags = found
		return r.readDlx(rest[1:])
	case manager == "bun" && slices.ContainsFunc(rest, isScriptWord):
		return r.readNode(rest)
	case command == "":
		r.markEmpty()
	default: // a script of package.json
		more, _ := general.scanAll(nil, rest)
		r.moveTo(more.last("--dir --cwd --prefix -C"))
		r.Source = &Source{Language: JavaScript, Folder: "."}
		r.Args = rest[1:]
		tool, _ := cut(rest, "exec run")
		r.Tool = first(tool)
	}
	return nil
}

func (r *Run) readDlx(args []Word) *Word {
	dlx := syntaxOf(r.Launcher)
	found, rest := dlx.scan(r.guesses, args)
	r.flags = append(r.flags, found...)
	naming := "-p --package"
	if dlx.isSwitch("-p") {
		naming = "--package"
	}
	r.fetchNPM(r.flags.values(naming), rest, strings.HasPrefix(r.Launcher, "bun"))
	return nil
}

// fetchNPM records the named packages, or else the first of rest as a package.
func (r *Run) fetchNPM(packages, rest []Word, prefersInstalled bool) {
	if len(packages) == 0 {
		packages = rest[:min(1, len(rest))]
	}
	if len(packages) == 0 {
		r.markEmpty()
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
	found, rest := syntax{values: nodeValues, switches: nodeSwitches}.scan(r.guesses, args)
	switch {
	case found.has("-e --eval -p --print"):
		r.markUnknown()
	case len(rest) == 0:
		r.markEmpty()
	default:
		r.Source = &Source{Language: JavaScript, Script: rest[0].Text}
		r.Args = rest[1:]
	}
	return nil
}

func (r *Run) readDeno(args []Word) *Word {
	r.Launcher = "deno run"
	deno := syntax{values: denoValues, switches: denoSwitches, clusters: true}
	found, rest, _ := deno.scanSubcommand(r.guesses, args, "run x serve")
	lock := "deno.lock"
	if named := found.last("--lock"); named != "" {
		lock = named
	} else if found.has("--lock") && wordlist.Has(".lock .json", path.Ext(first(rest))) {
		lock = rest[0].Text
		_, rest = deno.scan(r.guesses, rest[1:])
	}
	if found.has("--no-lock") {
		lock = ""
	}
	target := first(rest)
	switch {
	case len(rest) == 0:
		r.markEmpty()
	case found.has("-p --package"):
		r.markUnknown()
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
