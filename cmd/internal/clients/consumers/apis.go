package consumers

import "slices"

// refusing returns limits whose breach makes an API refuse the whole request.
func refusing(source Source, limits ...Limit) []Limit {
	for i := range limits {
		limits[i].Outcome = RefusesRequest
		limits[i].Source = source
	}
	return limits
}

func anthropicAPI() *Consumer {
	return &Consumer{ID: "anthropic-api", Name: "Anthropic API", Limits: slices.Concat(
		refusing(documented("Anthropic's docs on defining tools, as of 2026-10"),
			Limit{Check: NameSymbols, Symbols: "_-"},
			Limit{Check: NameLength, Max: 128},
		),
		refusing(documented("Claude Code's docs on MCP, as of 2026-08"),
			Limit{Check: RootKeywords, Keywords: "anyOf oneOf allOf"},
		),
		refusing(reported("onyx-dot-app/onyx#9229 and others, 2026-03"), Limit{Check: SameName}),
	)}
}

func anthropicStrict() *Consumer {
	const unsupported = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength " +
		"maxItems uniqueItems"
	strict := refusing(documented("Anthropic's docs on structured outputs, as of 2026-08"),
		Limit{Check: Keywords, Keywords: unsupported},
		Limit{Check: MinItems, Max: 1},
		Limit{Check: ComplexEnum},
		Limit{Check: OpenObject},
		Limit{Check: ExternalRef},
		Limit{Check: RecursiveRef},
		Limit{Check: ToolCount, Max: 20},
		Limit{Check: OptionalCount, Max: 24},
		Limit{Check: UnionCount, Max: 16},
	)
	return &Consumer{
		ID:          "anthropic-strict",
		Name:        "Anthropic API, strict",
		OnlyIfAsked: true,
		Limits:      slices.Concat(anthropicAPI().Limits, strict),
	}
}

const openAIPackage = "the openai package 7.79.0, as of 2026-12"

// openAILimits hold with and without strict mode.
func openAILimits() []Limit {
	return slices.Concat(
		refusing(documented(openAIPackage), Limit{Check: NameSymbols, Symbols: "_-"}, Limit{Check: NameLength, Max: 64}),
		refusing(reported("github/github-mcp-server#1548, 2025-12"), Limit{Check: RootWithoutProperties}),
		refusing(reported("0x4m4/hexstrike-ai#29, 2025-08"), Limit{Check: ToolCount, Max: 128}),
	)
}

func openAIAPI() *Consumer {
	users := reported("digitalocean-labs/mcp-digitalocean#265 and others, 2026-02")
	limits := slices.Concat(openAILimits(), refusing(users, Limit{Check: ArrayWithoutItems}))
	return &Consumer{ID: "openai-api", Name: "OpenAI API", Limits: limits}
}

func openAIStrict() *Consumer {
	const unsupported = "allOf oneOf not if then else contains minContains maxContains uniqueItems prefixItems " +
		"additionalItems dependencies dependentRequired dependentSchemas patternProperties propertyNames " +
		"minProperties maxProperties unevaluatedItems unevaluatedProperties contentEncoding contentMediaType " +
		"contentSchema $anchor $dynamicAnchor $dynamicRef $recursiveAnchor $recursiveRef"
	strict := refusing(documented(openAIPackage),
		Limit{Check: RootNotObject},
		Limit{Check: RootKeywords, Keywords: "anyOf"},
		Limit{Check: Keywords, Keywords: unsupported},
		Limit{Check: ArrayWithoutItems, InTypeLists: true},
		Limit{Check: TupleItems},
		Limit{Check: OpenObject},
		Limit{Check: OptionalProperty},
		Limit{Check: RequiredElsewhere},
		Limit{Check: ExternalRef},
	)
	return &Consumer{
		ID:          "openai-strict",
		Name:        "OpenAI API, strict",
		OnlyIfAsked: true,
		Limits:      slices.Concat(openAILimits(), strict),
	}
}

func geminiAPI() *Consumer {
	sdk := documented("the @google/genai package 3.6.1, as of 2026-12")
	// The older field lacks $schema and additionalProperties too, but nearly every server has those.
	const unsupported = "$ref oneOf allOf const exclusiveMinimum exclusiveMaximum"
	limits := refusing(sdk,
		Limit{Check: NameSymbols, Symbols: "_-.:"},
		Limit{Check: NameStart, Symbols: "_"},
		Limit{Check: NameLength, Max: 128},
		Limit{Check: ToolCount, Max: 512},
	)
	return &Consumer{ID: "gemini-api", Name: "Gemini API", Limits: append(limits,
		Limit{Check: Keywords, Keywords: unsupported, Outcome: NeedsJSONSchema, Source: sdk},
		Limit{Check: PropertyNames, Symbols: "_", Max: 64, Outcome: NeedsJSONSchema, Source: sdk},
	)}
}

func bedrock() *Consumer {
	return &Consumer{ID: "bedrock", Name: "Bedrock", Limits: slices.Concat(
		refusing(reported("awslabs/mcp#3181 and others, 2026-04"),
			Limit{Check: NameSymbols, Symbols: "_-"},
			Limit{Check: NameLength, Max: 64, Prefix: "mcp__SERVER__"},
		),
		refusing(reported("BerriAI/litellm#24668 and others, as of 2026-12"), Limit{Check: NoDescription}),
		refusing(documented("the @aws-sdk/client-bedrock-runtime package 3.1197.0, as of 2026-12"),
			Limit{Check: RootNotObject},
		),
	)}
}
