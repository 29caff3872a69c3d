package launcher

import (
	"strings"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

// Container is how a container is joined to this machine.
type Container struct {
	Ports       []Word // the values of -p
	AllPorts    *Word  // where -P stands
	HostNetwork bool
	Mounts      []Word // the paths on this machine
}

const dockerSwitches = "-i --interactive -t --tty -d --detach -P --publish-all --rm --init --privileged --read-only " +
	"--oom-kill-disable --sig-proxy --disable-content-trust -q --quiet --use-api-socket --replace --tls-verify"

func (r *Run) readDocker(args []Word) *Word {
	_, rest := syntax{values: "-c --context -H --host --config -l --log-level --connection --url"}.scan(args)
	rest, _ = cut(rest, "container")
	rest, runs := cut(rest, "run")
	found, rest := syntax{switches: dockerSwitches, others: takesPlainWord, clusters: true}.scan(rest)
	if !runs {
		r.giveUp()
		return nil
	}
	engine := r.Launcher
	r.Launcher, r.Container = engine+" run", containerOf(found)
	r.Env = found.values("-e --env") // what wrappers set stays outside
	if len(rest) == 0 {
		r.giveUp()
		return nil
	}
	r.Args = rest[1:]
	image, digest, _ := strings.Cut(rest[0].Text, "@")
	name := image
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		name = image[:colon]
	}
	isDigest := func(text string) bool {
		hash, named := strings.CutPrefix(text, "sha256:")
		return named && len(hash) == 64 && versions.IsHex(hash)
	}
	p := Package{Word: rest[0], Name: name, Form: image + "@sha256:DIGEST", Lookup: engine + " images --digests " + name}
	r.add(p, isDigest(digest) || isDigest(image))
	return nil
}

func containerOf(found flags) *Container {
	c := &Container{Ports: found.values("-p --publish"), HostNetwork: found.last("--network --net") == "host"}
	if all := found.values("-P --publish-all"); len(all) > 0 && all[0].Text != "false" {
		c.AllPorts = &all[0]
	}
	for _, volume := range found.values("-v --volume") {
		start := 0
		if strings.Index(slashes(volume.Text), ":/") == 1 && volume.Text[0] > '9' && volume.Text[0] != '~' {
			start = len("C:")
		}
		if end := strings.IndexByte(volume.Text[start:], ':'); end >= 0 {
			if source := volume.Text[:start+end]; isPath(source) || source == "~" || IsHidden(source) { // else it names a volume
				c.Mounts = append(c.Mounts, Word{source, volume.Index})
			}
		}
	}
	for _, mount := range found.values("--mount") {
		for field := range strings.SplitSeq(mount.Text, ",") {
			if name, value, _ := strings.Cut(field, "="); wordlist.Has("src source", name) && strings.Contains(mount.Text, "type=bind") {
				c.Mounts = append(c.Mounts, Word{value, mount.Index})
			}
		}
	}
	return c
}
