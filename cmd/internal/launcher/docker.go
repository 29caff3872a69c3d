package launcher

import (
	"strings"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
)

// Container is how a container is connected to the host.
type Container struct {
	Ports       []Word // the values of -p
	AllPorts    *Word  // where -P stands
	HostNetwork bool
	Mounts      []Word // the paths on this machine
}

const (
	dockerGlobalValues   = "-c --context -H --host --config -l --log-level --connection --url"
	dockerGlobalSwitches = "-D --debug --tls --tlsverify -r --remote"
	dockerValues         = "-e --env --env-file -v --volume --volumes-from --mount --tmpfs -p --publish --expose " +
		"--name --network --net --network-alias --add-host --dns --dns-search --ip --link -h --hostname " +
		"-u --user --userns --group-add -w --workdir --entrypoint --platform --pull -l --label --label-file " +
		"-m --memory --memory-swap --memory-reservation --shm-size -c --cpu-shares --cpus --cpuset-cpus " +
		"--gpus --device --pids-limit --ulimit --sysctl --cap-add --cap-drop --security-opt --runtime " +
		"--pid --ipc --uts --cgroupns --restart --stop-signal --stop-timeout --log-driver --log-opt " +
		"-a --attach --cidfile --annotation --health-cmd --health-interval --pod --secret --arch --tz " +
		"--mac-address --cpu-quota --cpu-period"
	dockerSwitches = "-i --interactive -t --tty -d --detach -P --publish-all --rm --init " +
		"--privileged --read-only --oom-kill-disable --sig-proxy --disable-content-trust " +
		"-q --quiet --use-api-socket --replace --tls-verify --no-healthcheck --no-hosts --env-host"
)

func (r *Run) readDocker(args []Word) *Word {
	_, rest := syntax{values: dockerGlobalValues, switches: dockerGlobalSwitches}.scan(r.guesses, args)
	rest, _ = cut(rest, "container")
	rest, runs := cut(rest, "run")
	if !runs {
		r.markUnknown()
		return nil
	}
	found, rest := syntax{values: dockerValues, switches: dockerSwitches, clusters: true}.scan(r.guesses, rest)
	engine := r.Launcher
	r.Launcher = engine + " run"
	r.Container = containerOf(found)
	r.Env = found.values("-e --env") // what wrappers set does not reach the container
	if len(rest) == 0 {
		r.markEmpty()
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
	p := Package{
		Word:   rest[0],
		Name:   name,
		Form:   image + "@sha256:DIGEST",
		Lookup: engine + " images --digests " + name,
	}
	r.add(p, isDigest(digest) || isDigest(image))
	return nil
}

func containerOf(found flags) *Container {
	c := &Container{
		Ports:       found.values("-p --publish"),
		HostNetwork: found.last("--network --net") == "host",
	}
	if all := found.values("-P --publish-all"); len(all) > 0 && all[0].Text != "false" {
		c.AllPorts = &all[0]
	}
	for _, volume := range found.values("-v --volume") {
		if source := hostPathOf(volume.Text); source != "" {
			c.Mounts = append(c.Mounts, Word{source, volume.Index})
		}
	}
	for _, mount := range found.values("--mount") {
		if !strings.Contains(mount.Text, "type=bind") {
			continue
		}
		for field := range strings.SplitSeq(mount.Text, ",") {
			if name, value, _ := strings.Cut(field, "="); wordlist.Has("src source", name) {
				c.Mounts = append(c.Mounts, Word{value, mount.Index})
			}
		}
	}
	return c
}

// hostPathOf returns the SOURCE of -v SOURCE:TARGET, or "" if that is not a
// path but the name of a volume.
func hostPathOf(volume string) string {
	start := 0
	hasDrive := strings.Index(slashes(volume), ":/") == 1 && volume[0] > '9' && volume[0] != '~'
	if hasDrive {
		start = len("C:")
	}
	end := strings.IndexByte(volume[start:], ':')
	if end < 0 {
		return ""
	}
	source := volume[:start+end]
	if isPath(source) || source == "~" || IsHidden(source) {
		return source
	}
	return ""
}
