package launcher

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// parseLine parses words with spaces between. Within a word, · is a space.
func parseLine(line string) []Run {
	line = strings.ReplaceAll(line, "SHA", strings.Repeat("ab12", 10))
	line = strings.ReplaceAll(line, "HASH", strings.Repeat("ab12", 16))
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "·", " ")
	}
	return ParseSure(words)
}

// digest gives each package's pin, with the form that would pin it, and each source.
func digest(runs []Run) string {
	var parts []string
	for _, run := range runs {
		for _, p := range run.Packages {
			byPin := map[Pin]string{Pinned: "pinned", Hidden: "hidden", Floating: "write " + p.Form}
			parts = append(parts, byPin[p.Pin])
		}
		if s := run.Source; s != nil {
			requirements := strings.Join(s.Requirements, " ")
			fields := fmt.Sprintln(
				s.Language, run.Elsewhere, run.Dir, s.Folder, s.Script, s.Module, requirements, s.Lock)
			parts = append(parts, strings.Join(strings.Fields(fields), " "))
		}
		if run.Unknown != "" {
			parts = append(parts, "unknown")
		}
	}
	isOneDoubt := func(a, b string) bool { return a == "unknown" && b == "unknown" }
	return strings.Join(slices.CompactFunc(parts, isOneDoubt), ", ")
}

const commandLines = `
npx -y pkg@1.2.3                              => pinned
npx -y @scope/pkg@1.2.3-beta.1 --user me@x    => pinned
npx pkg                                       => write pkg@VERSION
npx -y @scope/pkg                             => write @scope/pkg@VERSION
npx -y @scope/pkg@latest                      => write @scope/pkg@VERSION
npx -q pkg@1.2                                => write pkg@VERSION
npx pkg@^1.2.3                                => write pkg@VERSION
npx -y pkg other@1.2.3                        => write pkg@VERSION
npx -y pkg --package other@1.2.3              => write pkg@VERSION
npx --registry https://r.example pkg@1.2.3    => pinned
npx --unheard-of value pkg@1.2.3              => unknown
npx --unheard-of=value pkg@1.2.3              => pinned
npx --unheard-of -- pkg other@1.2.3           => write pkg@VERSION
npx --unheard-of pkg                          => write pkg@VERSION
npx --unheard-of x -p pkg@1.2.3 program       => pinned
npx -y --foreground-scripts pkg other@1.0.0   => write pkg@VERSION
npx --loglevel warn pkg@1.2.3 other           => pinned
npx --no-audit pkg@1.2.3 other                => pinned
npx --no-audit pkg@1.2.3 --package=other x    => write other@VERSION
npx --no-install pkg@1.2.3 --package=other x  => pinned
npx --color=never pkg@1.2.3                   => write never@VERSION
npx --color=always pkg@1.2.3                  => pinned
npx --no-odd=pkg other@1.2.3                  => write pkg@VERSION
npx -yp=pkg other@1.2.3                       => write pkg@VERSION
npx -package=pkg other@1.2.3                  => write pkg@VERSION
npx -p=pkg@1.2.3 other                        => pinned
npm exec -p=pkg other@1.2.3                   => write pkg@VERSION
sudo -k npx -y pkg                            => write pkg@VERSION
zsh -Fc npx·pkg                               => write pkg@VERSION
bash -euo pipefail -c npx·pkg                 => write pkg@VERSION
npx --no-ca pkg@1.2.3 other                   => unknown
npx --audit=other pkg@1.2.3                   => write other@VERSION
npx --audit=false pkg@1.2.3                   => pinned
npm exec --yes true pkg@1.2.3                 => unknown
npm exec pkg@1.2.3 --a 1 --b 2 --c 3 --d 4 --e 5 --f 6 => pinned
pnpm -w dlx pkg other@1.2.3                   => write pkg@VERSION
pnpm dlx -p pkg@1.2.3 other                   => pinned
bunx --cwd a@1.2.3 pkg                        => write pkg@VERSION
deno run --preload npm:a@1.2.3 npm:pkg        => write npm:pkg@VERSION
deno x -p npm:pkg npm:a@1.2.3                 => unknown
uvx --no-build-package a==1 tool              => write tool@VERSION
uvx --no-unheard-of a==1 tool                 => unknown
python -um pkg -m other                       => Python . pkg
py -3.12 server.py other                      => Python server.py
ssh -n host npx pkg                           => write pkg@VERSION
sh -c npx·a·&&·npx·--unheard-of·b·c@1.2.3     => write a@VERSION, unknown
npx --yes -- pkg                              => write pkg@VERSION
npx -p pkg@1.2.3 program                      => pinned
npx --package=pkg -p other@1.0.0 program@1.2.3 => write pkg@VERSION, pinned
npx -p pkg -c program·--flag                  => write pkg@VERSION
npx -c uvx·tool                               => write tool@VERSION
npx alias@npm:pkg@1.2.3                       => pinned
npx github:me/repo                            => write github:me/repo#COMMIT
npx me/repo#main                              => write me/repo#COMMIT
npx git+ssh://git@h.example/repo.git#SHA      => pinned
npx github:me/repo#ab12ab1                    => write github:me/repo#COMMIT
npx https://h.example/pkg.tgz                 => write NAME@VERSION
npx ./pkg-1.0.0.tgz                           => pinned
npx -y ./server                               => JavaScript ./server
npx tsx@4.0.0 src/index.ts                    => pinned, JavaScript src/index.ts
npx pkg@${VERSION}                            => hidden
npx pkg@1.2.3 ${TOKEN}                        => pinned
npx -y                                        => unknown
C:\Program·Files\nodejs\NPX.CMD pkg           => write pkg@VERSION
/opt/npx-wrapper pkg                          => unknown
npm exec pkg@1.2.3                            => pinned
npm x --yes -- pkg --package other@1.2.3      => write pkg@VERSION
npm exec program --package=pkg@1.2.3          => pinned
npm --prefix app start                        => JavaScript app .
npm run serve --prefix app                    => JavaScript app .
bunx pkg@1.2.3                                => pinned
bun x --bun -p pkg program                    => write pkg@VERSION
bun run src/index.ts                          => JavaScript src/index.ts
yarn dlx -q pkg                               => write pkg@VERSION
yarn dlx -p pkg@1.2.3 program                 => pinned
pnpm dlx pkg@next                             => write pkg@VERSION
pnpm --package pkg@1.2.3 dlx program          => pinned
pnpm dlx -c pkg@1.2.3                         => pinned
pnpm -c dlx pkg                               => write pkg@VERSION
node --require ./hook.js dist/index.js a.js   => JavaScript dist/index.js
node -e code                                  => unknown
deno run -A npm:pkg@1.2.3/bin                 => pinned
deno run --allow-net=h.example jsr:@s/pkg@^1  => write jsr:@s/pkg@VERSION
deno run -c deno.json npm:pkg/bin             => write npm:pkg@VERSION/bin
deno run --lock other.lock main.ts            => JavaScript main.ts other.lock
deno run --no-lock main.ts                    => JavaScript main.ts
deno run https://h.example/main.ts            => unknown
uvx tool@1.2.3                                => pinned
uvx tool==1.2                                 => pinned
uvx mcp-auth==1.2.3                           => pinned
uvx tool                                      => write tool@VERSION
uvx tool[cli]@latest                          => write tool[cli]@VERSION
uvx tool --from other==1.2.3                  => write tool@VERSION
uvx --python 3.12 tool --user me@1.2.3        => write tool@VERSION
uvx --from pkg==1.2.3 tool                    => pinned
uvx --from=pkg>=1.2 tool@1.2.3                => write pkg==VERSION
uvx --from pkg==1.* tool                      => write pkg==VERSION
uvx --with a==1,b[x,y]>=1,<2 tool@1.2.3       => pinned, pinned, write b[x,y]==VERSION
uvx --from git+https://h.example/r@SHA tool   => pinned
uvx --from git+ssh://git@h.example/r@main#subdirectory=x tool => write git+ssh://git@h.example/r@COMMIT#subdirectory=x
uvx --from ./server tool                      => Python ./server
uvx --unheard-of 3.12 tool                    => unknown
uvx tool@${VERSION}                           => hidden
uv -q tool run tool                           => write tool@VERSION
python -m uv tool run tool@1.0                => pinned
uv --directory /srv run server.py             => Python /srv . server.py uv.lock
uv run --project app --extra x --frozen serve => Python app uv.lock
uv run --with mcp[cli] mcp run server.py      => write mcp[cli]==VERSION, Python . uv.lock
uv run -w mcp==1.9.3 --with-requirements r.txt s.py => pinned, Python . s.py r.txt uv.lock
uv sync                                       => unknown
pipx run tool==1.2.3                          => pinned
pipx run --python 3.12 tool                   => write tool==VERSION
pipx run --spec pkg==1.2.3 --with extra tool  => pinned, write extra==VERSION
pipx run server.py                            => Python server.py
python3.12 -u -X utf8 server.py -m other      => Python server.py
python -m pkg.server                          => Python . pkg.server
/srv/app/.venv/bin/python -m pkg              => Python /srv/app
C:\app\venv\Scripts\server.exe                => Python C:/app
poetry -C app run serve                       => Python app .
fastmcp run server.py:app                     => Python server.py
docker run -i --rm image@sha256:HASH          => pinned
podman run -it r.example:5000/image           => write r.example:5000/image@sha256:DIGEST
docker run --rm -e KEY -v /a:/b image:1.2.3 x@sha256:HASH => write image:1.2.3@sha256:DIGEST
docker --context c container run -dp 80:80 --name=n image:1@sha256:HASH => pinned
docker run -e A=image@sha256:HASH image       => write image@sha256:DIGEST
docker run image@sha256:ab12                  => write image@sha256:DIGEST
docker run ${IMAGE}                           => hidden
docker exec -i box server                     => unknown
go run h.example/server@v1.2.3                => pinned
go run -tags a,b h.example/server@SHA         => pinned
go run h.example/server@latest                => write h.example/server@vVERSION
go run h.example/server@v1.2                  => write h.example/server@vVERSION
go -C app run ./server user@v1                => Go app .
cargo +stable run --release --manifest-path a/Cargo.toml => Rust a Cargo.lock
/srv/app/target/release/server                => Rust /srv/app
target/debug/server                           => Rust .
mcp-server-memory                             => unknown
cmd /c npx -y pkg                             => write pkg@VERSION
cmd.exe /d /s /C "npx·-y·pkg@1.2.3"           => pinned
cmd /c cd·/d·C:\app·&&·node·index.js          => JavaScript C:\app index.js
cmd /c set A=1 && npx pkg@%VERSION%           => hidden
sh -c npx·-y·'pkg@1.2.3'·2>/dev/null          => pinned
bash -lc source·~/.rc;·cd·/srv·&&·A=1·exec·uv·run·s.py·|·tee·log => Python /srv . s.py uv.lock
bash -c npx·a@1.0.0·&·npx·b·#·npx·c           => pinned, write b@VERSION
bash -c npx·$(cat·name·|·head)                => hidden
sh -c npx·pkg@1.2.3·--key·"$(cat·key)"        => pinned
sh -c echo·npx·pkg                            => unknown
bash start.sh                                 => unknown
env -i -u A B=1 npx pkg                       => write pkg@VERSION
/usr/bin/env -C app -S A=1·node·index.js      => JavaScript app index.js
wsl -d Ubuntu --cd /srv -e python3 s.py       => Python wsl s.py
wsl.exe -- bash -c npx·pkg                    => write pkg@VERSION
wsl npx pkg@1.2.3                             => pinned
ssh -T -p 22 host uvx tool                    => write tool@VERSION
op run --env-file=.env -- npx pkg             => write pkg@VERSION
timeout 5 npx pkg@1.2.3                       => unknown
npx mcp-remote https://me@h.example/mcp       => write mcp-remote@VERSION
`

func TestCommandLines(t *testing.T) {
	for row := range strings.Lines(strings.TrimSpace(commandLines)) {
		line, want, _ := strings.Cut(row, " => ")
		if got := digest(parseLine(line)); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestBridge(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{
			"npx -y mcp-remote@0.1.0 https://h.example/sse 3334",
			"&{{https://h.example/sse 3} http-first []}",
		},
		{
			"npx mcp-remote --header A:·b --allow-http http://h.example --transport sse-only",
			"&{{http://h.example 5} sse-only [A: b]}",
		},
		{
			"cmd /c mcp-remote.cmd https://h.example --resource https://other.example",
			"&{{https://h.example 3} http-first []}",
		},
		{
			"node node_modules/mcp-remote/dist/proxy.js https://h.example",
			"&{{https://h.example 2} http-first []}",
		},
		{"npx mcp-remote-control https://h.example", "<nil>"},
		{"npx pkg mcp-remote https://h.example", "<nil>"},
	} {
		if got := fmt.Sprint(parseLine(c.line)[0].Bridge); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestEndlessWrappersAreNotChecked(t *testing.T) {
	for _, line := range []string{
		strings.Repeat("env ", 100_000) + "npx pkg@1.2.3",
		"sh -c " + strings.Repeat("a;", 100_000),
	} {
		if got := digest(parseLine(line)); got != "unknown" {
			t.Errorf("got %.80s", got)
		}
	}
}

// Every run is accounted for, points into its command, and is read the same
// through a wrapper.
func FuzzParse(f *testing.F) {
	for row := range strings.Lines(strings.TrimSpace(commandLines)) {
		line, _, _ := strings.Cut(row, " => ")
		f.Add(strings.ReplaceAll(strings.Join(strings.Fields(line), "\x00"), "·", " "))
	}
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, "\x00")
		runs := ParseSure(words)
		for _, run := range runs {
			if len(run.Packages) == 0 && run.Source == nil && run.Unknown == "" {
				t.Errorf("%q passes with nothing known of it", words)
			}
			for _, p := range run.Packages {
				if p.Index >= len(words) || p.Pin == Floating && p.Form == "" {
					t.Errorf("%q gives %+v", words, p)
				}
			}
		}
		canBeWrapped := isKnown(words[0]) && !strings.ContainsAny(words[0], "=-")
		hasUnknown := slices.ContainsFunc(runs, func(r Run) bool { return r.Unknown != "" })
		if canBeWrapped && !hasUnknown {
			wrapped := ParseSure(append([]string{"env", "A=1"}, words...))
			if digest(wrapped) != digest(runs) && !strings.Contains(digest(wrapped), "unknown") {
				t.Errorf("%q gives %s, and through env %s", words, digest(runs), digest(wrapped))
			}
		}
	})
}
