package manifest

import "testing"

func TestRequirementsFiles(t *testing.T) {
	checkManifests(t, []manifestTest{
		{
			command: "python @s.py",
			files: files{
				"s.py":             "",
				"requirements.txt": "# mcp\nmcp-other\nrmcp\nfastapi_mcp>=1\n\nmcp>=1.2  # <2\nFastMCP\n",
			},
			want: "requirements.txt:6 open mcp>=1.2,<2 | requirements.txt:7 open",
		},
		{
			command: "python @s.py",
			files: files{
				"s.py":             "",
				"requirements.txt": "--index-url x\nmcp==1.2 \\\n  --hash=sha256:ab\nfastmcp~=2.1",
			},
			want: "requirements.txt:2 bounded | requirements.txt:4 bounded",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt": "mcp>=1; python_version<'4'"},
			want:    "requirements.txt:1 open mcp>=1,<2; python_version<'4'",
		},
		{
			command: "python @s.py",
			files: files{
				"s.py":             "",
				"requirements.txt": "-r more/base.txt",
				"more/base.txt":    "-r ../requirements.txt\nmcp",
			},
			want: "more/base.txt:2 open",
		},
		{
			command: "python @s.py",
			files: files{
				"s.py":             "",
				"requirements.txt": "-c limits.txt\nmcp",
				"limits.txt":       "mcp<2\nfastmcp",
			},
			want: "requirements.txt:2 bounded",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt": "-r absent.txt"},
			want:    "unknown",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt": "-e git+https://h.example/r@main#egg=mcp"},
			want:    "requirements.txt:1 open",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt": "mcp 1.2"},
			want:    "requirements.txt:1 unreadable",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt": "mcp\xff\n"},
			want:    "error requirements.txt:1 | unknown",
		},
		{
			command: "python @s.py",
			files:   files{"s.py": "", "requirements.txt/x": ""},
			want:    "error requirements.txt:0 | unknown",
		},
		{command: "python @s.py", files: files{"s.py": ""}, want: "unknown"},
		{command: "python @s.py", files: files{"requirements.txt": "mcp==1.2"}, want: "unknown"},
		{
			command: "python @a/b/s.py",
			files: files{
				"a/b/s.py":         "",
				"a/pyproject.toml": pyproject,
				"a/uv.lock":        "",
				"requirements.txt": "mcp",
			},
			want: "a/pyproject.toml:5 open mcp[cli]>=1.2,<2 | idle a/uv.lock",
		},
		{
			command: "python -m app.main",
			files:   files{"src/app/main.py": "", "requirements.txt": "mcp"},
			want:    "requirements.txt:1 open",
		},
		{command: "python -m installed", files: files{"requirements.txt": "mcp"}, want: "unknown"},
	})
}

func TestPyproject(t *testing.T) {
	checkManifests(t, []manifestTest{
		{
			command: "uv run serve",
			files:   files{"pyproject.toml": pyproject, "uv.lock": ""},
			want:    "pyproject.toml:5 open mcp[cli]>=1.2,<2 | obeys uv.lock",
		},
		{
			command: "uv run -U serve",
			files:   files{"pyproject.toml": "", "uv.lock": ""},
			want:    "idle uv.lock",
		},
		{
			command: "uvx --from @ serve",
			files:   files{"pyproject.toml": "", "uv.lock": ""},
			want:    "idle uv.lock",
		},
		{
			command: "uv run --project @a serve",
			files: files{
				"a/pyproject.toml": "",
				"pyproject.toml":   "[tool.uv.workspace]",
				"uv.lock":          "",
			},
			want: "obeys uv.lock",
		},
		{
			command: "uv run --project @a serve",
			files:   files{"a/pyproject.toml": "", "pyproject.toml": "", "uv.lock": ""},
			want:    "",
		},
		{
			command: "uv run --project @absent serve",
			files:   files{"pyproject.toml": "", "uv.lock": ""},
			want:    "unknown",
		},
		{
			command: "uv run --with-requirements @r.txt serve",
			files:   files{"r.txt": "mcp"},
			want:    "r.txt:1 open",
		},
		{
			command: "uv run serve",
			files: files{"pyproject.toml": "project.dependencies = ['mcp<2']\n" +
				"project.optional-dependencies.cli = ['mcp[cli]', 'fastmcp']"},
			want: "pyproject.toml:1 bounded | pyproject.toml:2 bounded | pyproject.toml:2 open",
		},
		{
			command: "uv run serve",
			files: files{
				"pyproject.toml": "[project]\ndependencies = ['mcp']\n[project.optional-dependencies]\nold = ['mcp<2']",
			},
			want: "pyproject.toml:2 open | pyproject.toml:4 bounded",
		},
		{
			command: "uv run serve",
			files: files{
				"pyproject.toml": "[project]\ndynamic = ['dependencies']\n[tool.other]\ndependencies = ['mcp']",
			},
			want: "unknown",
		},
		{
			command: "uv run serve",
			files:   files{"pyproject.toml": "[project]\ndependencies = ['mcp'\n\n[tool]"},
			want:    "error pyproject.toml:4 | unknown",
		},
		{
			command: "poetry run serve",
			files: files{
				"pyproject.toml": "[tool.poetry.dependencies]\nmcp = {extras = ['cli'], version = '>=1.2'}\nfastmcp = '^2'\n" +
					"[tool.poetry.group.dev.dependencies]\nmcp = '*'",
			},
			want: `pyproject.toml:2 open ">=1.2,<2" | pyproject.toml:3 bounded | pyproject.toml:5 open`,
		},
	})
}

func TestScriptHeaders(t *testing.T) {
	checkManifests(t, []manifestTest{
		{
			command: "uv run @s.py",
			files:   files{"s.py": header, "pyproject.toml": "", "uv.lock": ""},
			want:    "s.py:5 open mcp>=1.2,<2",
		},
		{
			command: "uv run @s.py",
			files:   files{"s.py": header, "s.py.lock": ""},
			want:    "s.py:5 open mcp>=1.2,<2 | obeys s.py.lock",
		},
		{
			command: "pipx run @s.py",
			files:   files{"s.py": header, "s.py.lock": ""},
			want:    "s.py:5 open mcp>=1.2,<2 | idle s.py.lock",
		},
		{
			command: "uv run @s.py",
			files:   files{"s.py": "# dependencies = ['mcp']\n# /// other\n# dependencies = ['mcp']\n# ///\n"},
			want:    "",
		},
		{
			command: "uv run @s.py",
			files:   files{"s.py": "# /// script\n# dependencies = ['mcp'\n# ///\n"},
			want:    "error s.py:2 | unknown",
		},
	})
}
