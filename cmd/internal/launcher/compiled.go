package launcher

import (
	"cmp"
	"path"
	"strings"

	"mcpcall/cmd/internal/versions"
)

func (r *Run) readGo(args []Word) *Word {
	const shortestCommit = 7
	build := syntax{values: "-C -p -exec -tags -mod -modfile -ldflags -gcflags -overlay -asmflags -buildmode -pgo -toolexec"}
	found, rest := build.scan(args)
	rest, runs := cut(rest, "run")
	more, rest := build.scan(rest)
	if !runs || len(rest) == 0 {
		r.giveUp()
		return nil
	}
	r.moveTo(append(found, more...).last("-C"))
	r.Launcher, r.Args = "go run", rest[1:]
	name, version, hasVersion := strings.Cut(rest[0].Text, "@")
	if isPath(name) || !hasVersion && !IsHidden(name) {
		r.Source = &Source{Language: Go, Folder: ".", Installs: true}
		return nil
	}
	isRelease := strings.HasPrefix(version, "v") && versions.NPM(version).Reach == versions.Exact
	r.add(Package{Word: rest[0], Name: name, Form: name + "@vVERSION"}, isRelease || len(version) >= shortestCommit && versions.IsHex(version))
	return nil
}

func (r *Run) readCargo(args []Word) *Word {
	cargo := syntax{values: "--manifest-path -p --package --bin --example -F --features --target --profile --target-dir -j --jobs -C --config --color"}
	if strings.HasPrefix(first(args), "+") { // a toolchain
		args = args[1:]
	}
	found, rest := cargo.scan(args)
	rest, runs := cut(rest, "run r")
	more, rest := cargo.scan(rest)
	if found = append(found, more...); !runs {
		r.giveUp()
		return nil
	}
	r.moveTo(found.last("-C"))
	folder := path.Dir(slashes(cmp.Or(found.last("--manifest-path"), ".")))
	r.Launcher, r.Args, r.Source = "cargo run", rest, &Source{Language: Rust, Folder: folder, Installs: true, Lock: "Cargo.lock"}
	return nil
}
