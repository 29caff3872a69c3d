package launcher

import (
	"cmp"
	"path"
	"strings"

	"mcpcall/cmd/internal/versions"
)

const (
	goValues = "-C -p -exec -tags -mod -modfile -ldflags -gcflags -overlay -asmflags " +
		"-buildmode -pgo -toolexec"
	goSwitches  = "-a -n -v -x -race -msan -asan -cover -trimpath -buildvcs -modcacherw -work"
	cargoValues = "--manifest-path -p --package --bin --example -F --features --target " +
		"--profile --target-dir -j --jobs -C --config --color"
	cargoSwitches = "-q --quiet -v --verbose -r --release --locked --frozen --offline --all-features " +
		"--no-default-features"
)

func (r *Run) readGo(args []Word) *Word {
	const minCommitLength = 7
	found, rest, runs := syntax{values: goValues, switches: goSwitches}.scanSubcommand(r.guesses, args, "run")
	if !runs || len(rest) == 0 {
		r.markUnknown()
		r.isEmpty = runs
		return nil
	}
	r.moveTo(found.last("-C"))
	r.Launcher = "go run"
	r.Args = rest[1:]
	name, version, hasVersion := strings.Cut(rest[0].Text, "@")
	if isPath(name) || !hasVersion && !IsHidden(name) {
		r.Source = &Source{Language: Go, Folder: ".", Installs: true}
		return nil
	}
	isRelease := strings.HasPrefix(version, "v") && versions.NPM(version).Reach == versions.Exact
	isCommit := len(version) >= minCommitLength && versions.IsHex(version)
	p := Package{Word: rest[0], Name: name, Form: name + "@vVERSION", Registry: GoModules, Version: version}
	p.before = name + "@"
	r.add(p, isRelease || isCommit)
	return nil
}

func (r *Run) readCargo(args []Word) *Word {
	if strings.HasPrefix(first(args), "+") { // a toolchain
		args = args[1:]
	}
	found, rest, runs := syntax{values: cargoValues, switches: cargoSwitches}.scanSubcommand(r.guesses, args, "run r")
	if !runs {
		r.markUnknown()
		return nil
	}
	r.moveTo(found.last("-C"))
	folder := path.Dir(slashes(cmp.Or(found.last("--manifest-path"), ".")))
	r.Launcher = "cargo run"
	r.Args = rest
	r.Source = &Source{Language: Rust, Folder: folder, Installs: true, Lock: "Cargo.lock"}
	return nil
}
