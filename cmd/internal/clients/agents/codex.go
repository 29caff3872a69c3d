package agents

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/wordlist"
)

func codex() *Agent {
	return &Agent{
		ID:         "codex",
		Client:     clients.Codex,
		Version:    "0.177.3",
		Discovers:  true,
		Revision:   "2025-06-18",
		ClientInfo: `{"name":"codex-mcp-client","title":"Codex","version":"0.177.3"}`,
		Capabilities: `{"experimental":{"codex/auth-change":{}},"extensions":{"codex/connection-lease":{}},` +
			`"elicitation":{"form":{},"url":{}}}`,
		StartWait:   30 * time.Second,
		Inherits:    codexInherits,
		Result:      codexResult,
		nameRefusal: codexServerRefusal,
		refusal:     codexRefusal,
		view:        codexView,
		LoginStops: []Obstacle{
			OtherResource, NoIssuer, NoIssuerMetadata, OtherIssuer, NoS256, NoRegistration, NeedsDPoP,
		},
	}
}

func codexInherits(name, _ string) bool {
	const certificates = "BUNDLE_SSL_CA_CERT CARGO_HTTP_CAINFO CODEX_CA_CERTIFICATE CURL_CA_BUNDLE GIT_SSL_CAINFO " +
		"NODE_EXTRA_CA_CERTS NPM_CONFIG_CAFILE npm_config_cafile PIP_CERT REQUESTS_CA_BUNDLE SSL_CERT_FILE "
	const unix = "HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER __CF_USER_TEXT_ENCODING"
	// These are known from Codex's source, and were not observed.
	const windows = "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT POWERSHELL PROGRAMDATA " +
		"PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PWSH SHELL SYSTEMDRIVE SYSTEMROOT TEMP TMP TMPDIR " +
		"USERDOMAIN USERNAME USERPROFILE WINDIR"
	if runtime.GOOS == "windows" {
		return wordlist.Has(certificates+windows, strings.ToUpper(name))
	}
	return wordlist.Has(certificates+unix, name)
}

func codexView(server string, pages []*jsontext.Node) View {
	definitions := toolsOf(pages)
	// A tool that is dropped later has still had its part in collisions.
	names := codexNames(server, definitions)
	var view View
	seen := map[string]bool{}
	for _, definition := range definitions {
		source := definition.Get("name").Str()
		tool := names[source]
		var cause *Change
		switch {
		case seen[source]:
			cause = &Change{
				Rule:    "name-collision",
				Path:    "/name",
				Message: "an earlier tool has the same name",
				Fix:     "Give each tool a name of its own.",
				IsLoss:  true,
			}
		case codexIsForAppsOnly(definition):
			cause = appOnly()
		default:
			cause = codexFillIn(&tool, definition)
		}
		seen[source] = true
		if cause != nil {
			view.Dropped = append(view.Dropped, Drop{Source: source, Change: *cause})
			continue
		}
		view.Tools = append(view.Tools, tool)
	}
	return view
}

func codexIsForAppsOnly(definition *jsontext.Node) bool {
	visibility := definition.Get("_meta").Get("ui").Get("visibility")
	isModel := func(viewer *jsontext.Node) bool { return viewer.Str() == "model" }
	return visibility.Kind() == jsontext.KindArray && !slices.ContainsFunc(visibility.Elements(), isModel)
}

// codexFillIn gives a tool its description and schema, or returns why it is dropped.
func codexFillIn(tool *Tool, definition *jsontext.Node) *Change {
	schema := codexReadSchema(definition.Get("inputSchema"), schemaPath)
	schema.keepUsedDefinitions()
	if fault := cmp.Or(schema.firstFault(), schema.wideIntegerFault()); fault != nil {
		return fault
	}
	secret := schema.firstEncrypted()
	if secret != nil {
		return &Change{
			Rule:    "schema-invalid",
			Path:    secret.path + "/encrypted",
			Message: `"encrypted": true marks an argument that this client does not offer`,
			Fix:     "Remove the keyword, which is no part of JSON Schema.",
			IsLoss:  true,
		}
	}
	text, cuts := schema.shrink()
	tool.Definition = definition.Text()
	tool.Description = definition.Get("description").Str()
	tool.InputSchema = text
	tool.Changes = append(tool.Changes, cuts...)
	schema.walk(func(s *codexSchema) { tool.Changes = append(tool.Changes, s.changes...) })
	return nil
}
