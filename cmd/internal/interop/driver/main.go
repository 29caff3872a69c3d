//go:build interop

// Command driver is the client that the conformance suite starts. It uses all
// that the server at its argument offers, through the mcpcall on PATH, and stops
// at the first command that fails. It speaks no MCP itself.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "browse" {
		browse(os.Args[2])
		return
	}
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: driver URL")
		os.Exit(2)
	}
	// There is no --protocol, so that detecting the era is tested too. Roots and
	// sampling are offered, or the suite would skip its checks of them.
	c := client{
		flags: []string{"--trace", "--root", ".", "--sample-reply", "a fixed reply", "--url", os.Args[1]},
		given: gjson.Parse(os.Getenv("MCP_CONFORMANCE_CONTEXT")),
	}
	c.flags = append(c.flags, c.authFlags(os.Getenv("MCP_CONFORMANCE_SCENARIO"))...)
	// This scenario's server lists a tool, but has no tools/call.
	callable := os.Getenv("MCP_CONFORMANCE_SCENARIO") != "json-schema-ref-no-deref"
	for _, tool := range c.mcpcall("--json").Get("tools").Array() {
		name := tool.Get("name").Str
		c.mcpcall("describe", name) // the command that follows a schema's $ref
		if callable {
			c.mcpcall("--tool", name, "--args", c.arguments(tool))
		}
	}
	capabilities := c.mcpcall("info", "--json").Get("capabilities")
	if capabilities.Get("resources").Exists() {
		for _, uri := range c.mcpcall("resources", "--json").Get("resources.#.uri").Array() {
			c.mcpcall("resources", uri.Str)
		}
	}
	if capabilities.Get("prompts").Exists() {
		for _, name := range c.mcpcall("prompts", "--json").Get("prompts.#.name").Array() {
			c.mcpcall("prompts", name.Str)
		}
	}
}

type client struct {
	flags []string     // for every command
	given gjson.Result // what the suite hands to the client, if anything
}

// mcpcall runs one command and returns what it printed, or exits.
func (c client) mcpcall(args ...string) gjson.Result {
	command := exec.Command("mcpcall", slices.Concat(args, c.flags)...)
	command.Stderr = os.Stderr
	fmt.Fprintf(os.Stderr, "$ mcpcall %q\n", args)
	output, err := command.Output()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%sdriver: %v\n", output, err)
		os.Exit(1)
	}
	return gjson.ParseBytes(output)
}

// arguments returns those that the suite gives for a tool, or else a value of
// the right type for each required parameter.
func (c client) arguments(tool gjson.Result) string {
	for _, call := range c.given.Get("toolCalls").Array() {
		if call.Get("name").Str == tool.Get("name").Str {
			return call.Get("arguments").Raw
		}
	}
	samples := map[string]string{
		"string":  `"text"`,
		"number":  "1.5",
		"integer": "2",
		"boolean": "true",
		"array":   "[]",
		"object":  "{}",
	}
	var arguments jsonrpc.Object
	for _, name := range tool.Get("inputSchema.required").Array() {
		sample, typed := samples[tool.Get("inputSchema.properties."+gjson.Escape(name.Str)+".type").Str]
		if !typed {
			sample = "null"
		}
		arguments.Set(name.Str, sample)
	}
	return arguments.String()
}
