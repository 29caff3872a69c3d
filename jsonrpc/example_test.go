package jsonrpc_test

import (
	"fmt"
	"strings"

	"mcpcall/jsonrpc"
)

func ExampleReader() {
	stream := "[info] ready\n" + `{"jsonrpc":"2.0","id":1,"result":{"n":9007199254740993}}` + "\n"
	reader := jsonrpc.NewReader(strings.NewReader(stream), 1<<20)
	for {
		frame, err := reader.Next()
		if err != nil {
			return
		}
		if messages, err := jsonrpc.Parse(frame); err != nil {
			fmt.Println("noise:", frame)
		} else {
			fmt.Println("result:", messages[0].Result)
		}
	}
	// Output:
	// noise: [info] ready
	// result: {"n":9007199254740993}
}

func ExampleObject() {
	params := jsonrpc.ParseObject(`{"price":1.10,"name":"old"}`)
	params.Set("name", jsonrpc.Quote("new"))
	fmt.Println(jsonrpc.Message{ID: "1", Method: "rename", Params: params.String()})
	// Output: {"jsonrpc":"2.0","id":1,"method":"rename","params":{"price":1.10,"name":"new"}}
}
