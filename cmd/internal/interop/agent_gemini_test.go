//go:build interop && linux

package interop

func realGeminiCLI() realAgent {
	return realAgent{
		id:      "gemini-cli",
		program: npmFile(".bin/gemini", "@google/gemini-cli@0.72.0"),
	}
}
