package audit_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRulesOnEntries(t *testing.T) {
	const memory = "npx -y @modelcontextprotocol/server-memory@1.0.0"
	const files = "npx -y @modelcontextprotocol/server-filesystem@1.0.0 "
	env := func(name, value string) string { return fmt.Sprintf(`, "env": {%q: %q}`, name, value) }
	for rule, cases := range map[string]map[string][]string{
		"sse-transport": {
			"warning": {
				`"type": "sse", "url": "https://h.example/mcp"`,
				`"url": "https://h.example/sse/?a=b"`,
				command("npx mcp-remote https://h.example/sse"),
				command("npx mcp-remote https://h.example --transport sse-only"),
			},
			"": {
				command("server --transport sse"),
				`"type": "http", "url": "https://h.example/sse"`,
				command("npx mcp-remote https://h.example/sse --transport http-only"),
			},
			"not checked": {
				`"url": "https://sse.example/classes"`,
				command("npx mcp-remote https://h.example/mcp"),
			},
		},
		"plain-http": {
			"error": {
				`"url": "HTTP://me:SECRET-1@h.example/mcp?key=SECRET-2"`,
				`"url": "http://localhost.h.example"`,
				`"url": "http://127.0.0.1@h.example"`,
				`"url": "http://192.0.2.1"`,
				`"url": "http://h.example/${UNSET}"`,
				`"url": "http://${SET_TOKEN}.example"`,
				command("npx mcp-remote http://h.example --allow-http"),
			},
			"": {
				`"url": "https://h.example/?next=http://h.example"`,
				`"url": "http://LOCALHOST:1"`,
				`"url": "http://127.1.2.3"`,
				`"url": "http://[::1]:1"`,
				`"url": "http://0.0.0.0:1"`,
				`"url": "unix:///run/mcp.sock"`,
				command("fetch http://h.example"),
			},
			"not checked": {
				`"url": "${UNSET}/mcp"`,
				`"url": "http://h.example:99999"`,
				command("npx mcp-remote"),
			},
		},
		"bind-address": {
			"error 127.0.0.1": {
				command("server --host 0.0.0.0"),
				command("uvx a --host=::"),
				command("server") + env("FASTMCP_HOST", "0.0.0.0"),
				command("env HOST=0.0.0.0 server"),
				command("docker run --network host image --host 0.0.0.0"),
			},
			"error 127.0.0.1:80": {
				command("server --listen :80"),
				command("server --bind [::]:80"),
			},
			"error 127.0.0.1:8000:8000": {
				command("docker run -p 8000:8000 image"),
				command("podman run -ip8000:8000 image"),
				command("docker run --publish=[::]:8000:8000 image"),
				command("docker run -p 192.0.2.1:8000:8000 image"),
			},
			"error 127.0.0.1::80": {command("docker run -p 80 image")},
			"error":               {command("docker run -P image")},
			"": {
				command("server --host 127.0.0.1 --db-host 0.0.0.0 0.0.0.0"),
				command("server") + env("DB_HOST", "0.0.0.0"),
				command("npx -p pkg program -p 80:80"),
				command("docker run -p 127.0.0.1:80:80 -p [::1]:80:80 -e HOST=0.0.0.0 image --host 0.0.0.0 -p 80:80"),
				`"url": "https://h.example"`,
			},
			"not checked": {
				command("server --host ${UNSET}"),
				command("docker run -p ${UNSET} image"),
				`"url": "http://this-machine.example:8000"`,
			},
		},
		"unpinned-package": {
			"warning": {
				command("npx pkg"),
				command("npx pkg@${UNSET:-latest}"),
				command("npx installed@latest"),
				command("npx git+https://me:SECRET@h.example/r.git"),
				command("uvx --from git+https://SECRET@h.example/r a"),
				command("npx pkg --key ${UNSET}"),
			},
			"": {
				command("npx pkg@${RELEASE}"),
				command("npx installed"),
				command("npx git+https://${SET_TOKEN}@h.example/r#" + strings.Repeat("a", 40)),
				`"url": "https://h.example"`,
				command("npx pkg") + `, "disabled": true`,
			},
			"not checked": {
				command("npx pkg@${UNSET}"),
				command("npx ${SET_TOKEN}"),
				command("./start.sh"),
				command("uv run --directory absent serve"),
				`"command": "npx", "args": "pkg"`,
			},
		},
		"sdk-upper-bound": {
			"not checked": {
				command("python absent.py"),
				command("wsl python /s.py"),
				command("node ${UNSET}/index.js"),
				command("node ${SET_TOKEN}/index.js"),
			},
		},
		"state-in-cache": {
			"warning": {
				command(memory),
				command("cmd /c " + memory),
				command(memory) + env("MEMORY_FILE_PATH", "memory.jsonl"),
				command(memory) + env("MEMORY_FILE_PATH", "~/memory.jsonl"),
			},
			"": {
				command(memory) + env("MEMORY_FILE_PATH", "${HOME}/m.jsonl"),
				command(memory) + env("MEMORY_FILE_PATH", `C:\m.jsonl`),
				command("env MEMORY_FILE_PATH=/m.jsonl " + memory),
				command("sh -c MEMORY_FILE_PATH=$HOME/m·npx·@modelcontextprotocol/server-memory"),
				command("npx @other/server-memory"),
				command("npx @modelcontextprotocol/server-memory-plus"),
			},
			"not checked": {
				command(memory) + env("MEMORY_FILE_PATH", "${UNSET}/m.jsonl"),
				command(memory) + `, "envFile": "absent.env"`,
			},
		},
		"broad-root": {
			"warning": {
				command(files + "docs /"),
				command(files + "~"),
				command(files + "${HOME}/"),
				command(files + "/srv/people"),
				command(files + "/Users/ada/code/.."),
				command(files + "/home"),
				command(files + `C:\`),
				command(files + `C:\Users\ada`),
				command(files + "%USERPROFILE%"),
				command(files + strings.Repeat("../", 30)),
				command("mcp-server-filesystem /root"),
				command("docker run -v /:/projects mcp/filesystem /projects"),
				command("docker run --mount type=bind,src=/home/ada,dst=/p mcp/filesystem /p"),
			},
			"": {
				command(files + ". ~/code /home/ada/code /homework /srv/people/ad"),
				command(files + `C:\Users\ada\code`),
				command("npx other /"),
				command("docker run -v /srv/a:/home -v data:/d mcp/filesystem /home"),
			},
			"not checked": {command(files + "${UNSET}")},
		},
		"inline-secret": {
			"error ${API_KEY}": {
				command("server") + env("API_KEY", "SECRET"),
				command("server") + env("API_KEY", "SECRET") + `, "disabled": true`,
			},
			"error ${GH}": {command("server") + env("GH", "ghp_SECRET0000000000000000")},
			"error Bearer ${S_TOKEN}": {
				`"url": "https://h.example", "headers": {"Authorization": "Bearer SECRET"}`,
			},
			"error ${S_TOKEN}": {
				command("server --token SECRET"),
				command("server --api-key=SECRET"),
				command("npx server-postgres postgresql://postgres:postgres@localhost/db"),
				command("server postgres://me:SECRET@h.example/db"),
				`"url": "https://h.example/?api_key=SECRET"`,
				command("server") + env("DATABASE_URL", "postgres://me:SECRET@h.example/db"),
				command("server") + env("API_KEY", "${API_KEY:-SECRET}"),
				command("docker run -e DB_PASSWORD=SECRET image"),
				command("sh -c TOKEN=SECRET·npx·pkg"),
				command("sh -c server·--header·'Authorization:·Bearer·SECRET'"),
				command("npx mcp-remote https://h.example --header Authorization:·Bearer·SECRET"),
				command(`server --config {"apiKey":·"SECRET"}`),
				command("server") + env("HEADERS", `{"Authorization": "Bearer SECRET"}`),
				command("npx ghp_SECRET0000000000000000"),
			},
			"": {
				command("server") + env("API_KEY", "${API_KEY}"),
				command("server") + env("API_KEY", "${input:key}"),
				command("server") + env("API_KEY", "<your key>"),
				command("server") + env("API_KEY", "YOUR_API_KEY"),
				command("server") + env("API_KEY", ""),
				command("server") + env("API_KEY", "op://vault/item/key"),
				command("server") + env("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json"),
				command("server") + env("MAX_TOKENS", "4096"),
				command("server") + env("USE_AUTH", "false"),
				command("server --token ${SET_TOKEN} --auth oauth --token-file t"),
				command("server postgres://me@h.example/db postgres://me:${PASSWORD}@h.example"),
				command("uvx mcp-auth==1.2.3"),
				command("sh -c uvx·mcp-auth==1.2.3·--token·$TOKEN"),
				command("docker run -e GITHUB_TOKEN vault-secret:1.2"),
				command(`server {"apiKey":"${KEY}"}`),
				`"url": "https://h.example", "headers": {"Authorization": "Bearer ${env:TOKEN}"}`,
				command("npx mcp-remote https://h.example --header Authorization:·Bearer·${AUTH}"),
			},
		},
		"config-syntax": {
			"error":       {`"command": "npx", "args": "pkg"`, `"comand": "npx"`},
			"warning":     {command("server") + env("A", "$HOME/a")},
			"not checked": {`"settings": {}`, `"type": "ws", "url": "wss://h.example"`},
		},
	} {
		for want, entries := range cases {
			for _, members := range entries {
				t.Run(rule, func(t *testing.T) {
					if got := outcome(t, entryFacts(t, members), rule); got != want {
						t.Errorf("%s\n got %q, want %q", members, got, want)
					}
				})
			}
		}
	}
}
