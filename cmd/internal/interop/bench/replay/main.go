//go:build interop

// Command replay is a stdio server that takes next to no time and memory, however
// large its answers. The result of tools/list is the file DIR/tools/list, and so on.
//
//	replay DIR
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
)

func main() {
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		request := gjson.Parse(requests.Text())
		if !request.Get("id").Exists() {
			continue
		}
		result, err := os.Open(filepath.Join(os.Args[1], request.Get("method").Str))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":`, request.Get("id").Raw)
		if _, err := io.Copy(os.Stdout, result); err != nil {
			log.Fatal(err)
		}
		fmt.Println("}")
		_ = result.Close() // it was only read
	}
}
