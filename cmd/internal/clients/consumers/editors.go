package consumers

import "mcpcall/cmd/internal/clients"

func ofClient(id string, client *clients.Client, limits ...Limit) *Consumer {
	return &Consumer{ID: id, Name: client.Name, Client: client, Limits: limits}
}

// vsCode leaves out what is done only for GPT-4 models, which nobody gets unless they choose one.
func vsCode() *Consumer {
	editor := documented("VS Code's source, as of 2026-11")
	chat := documented("Copilot Chat's source, as of 2026-11")
	earlierChat := documented("Copilot Chat's source, as of 2026-03")
	const (
		walked = "properties patternProperties additionalProperties dependencies items contains " +
			"anyOf oneOf allOf not if then else"
		rootKeywords = "anyOf oneOf allOf not if then else"
	)
	consumer := ofClient("vscode", clients.VSCode,
		Limit{Check: NotDraft7, Outcome: DropsTool, Source: editor},
		Limit{Check: RootNotObject, Outcome: Removes, Source: earlierChat},
		Limit{Check: ArrayWithoutItems, Within: walked, Outcome: RefusesRequest, Source: chat},
		Limit{Check: RootKeywords, Keywords: rootKeywords, Outcome: Removes, Source: chat},
		Limit{Check: RequiredElsewhere, Within: walked, Outcome: Removes, Source: earlierChat},
		Limit{Check: ToolCount, Max: 128, Outcome: NeedsGrouping, Source: documented("VS Code's docs, as of 2026-11")},
		Limit{Check: TextBesideStructured, Outcome: Removes, Source: editor},
		Limit{Check: ResultBytes, Max: 8 << 10, Outcome: SavesToFile, Source: earlierChat},
	)
	consumer.Renaming = &Renaming{Prefix: "mcp_", Symbols: "_-", MaxServer: 13, Max: 64, Source: editor}
	return consumer
}

// cursor has no count of tools, since the sources disagree on whether 40 is a limit or advice.
func cursor() *Consumer {
	forum := reported("Cursor's forum, as of 2026-11")
	return ofClient("cursor", clients.Cursor,
		Limit{Check: NameLength, Max: 60, Prefix: "SERVER", Outcome: ShortensName, Source: forum},
		Limit{Check: StructuredOnly, Outcome: MayHide, Source: forum},
	)
}

func windsurf() *Consumer {
	docs := documented("Windsurf's docs for Cascade, as of 2026-09")
	return ofClient("windsurf", clients.Windsurf, Limit{Check: ToolCount, Max: 100, Outcome: DropsRest, Source: docs})
}

func claudeDesktop() *Consumer {
	users := reported("jamiepine/voicebox#790 and others, 2026-06")
	docs := documented("Anthropic's docs for connectors, as of 2026-11")
	return ofClient("claude-desktop", clients.ClaudeDesktop,
		Limit{Check: NameSymbols, Symbols: "_-", Outcome: RefusesRequest, Source: users},
		Limit{Check: NameLength, Max: 64, Outcome: RefusesRequest, Source: users},
		Limit{Check: ResultCharacters, Max: 150_000, Outcome: MayHide, Source: docs},
	)
}
