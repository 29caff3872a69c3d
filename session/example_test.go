package session_test

import (
	"context"
	"fmt"
	"log"

	"mcpcall/session"
	"mcpcall/session/transport"
)

// List a server's tools and call one, whichever era it speaks.
func Example() {
	ctx := context.Background()
	command := transport.Command{Name: "go", Args: []string{"run", "-buildvcs=false", "../examples/mdkb"}}
	server, err := session.Open(ctx, command.Dial, session.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	tools, err := server.List(ctx, session.Tools)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(server.Server().Name, "has", len(tools.Items), "tools")

	result, err := server.CallTool(ctx, "search_markdown_by_keyword", `{"keyword":"backoff"}`)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Get("structuredContent.matches.0.path"))
	// Output:
	// mdkb has 4 tools
	// retries.md
}
