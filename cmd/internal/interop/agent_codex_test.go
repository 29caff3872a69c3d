//go:build interop && linux

package interop

func realCodex() realAgent {
	return realAgent{
		id:      "codex",
		program: npmFile(".bin/codex", "@openai/codex@0.177.3"),
	}
}
