//go:build interop && linux

package interop

func realOpenCode() realAgent {
	return realAgent{
		id:      "opencode",
		program: npmFile("opencode-linux-x64/bin/opencode", "opencode-ai@1.19.5"),
	}
}
