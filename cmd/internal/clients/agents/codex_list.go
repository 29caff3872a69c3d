package agents

import (
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

const (
	codexMaxPages  = 100
	codexMaxTools  = 2048
	codexMaxCursor = 64 << 10
)

func codexServerRefusal(server string) *Drop {
	if server != "" && jsSafeName(server, "_:@/.-") == server {
		return nil
	}
	return &Drop{Change: Change{
		Rule:    "server-name",
		Message: "the server is not started, because of a character in its name",
		Fix:     "Name the server with only ASCII letters, digits and _ : @ / . -",
		IsLoss:  true,
	}}
}

func codexRefusal(pages []*jsontext.Node) *Drop {
	refuse := func(problem, fix string) *Drop {
		return listRefusal("", "", "it", &shapeFault{problem: problem, fix: fix})
	}
	if len(pages) > codexMaxPages {
		return refuse("has more than 100 pages", "Put more tools on a page.")
	}
	count := 0
	pageShape, toolShape := codexPageShape(), codexToolShape()
	cursors := map[string]bool{}
	for _, page := range pages {
		if fault := codexUnreadable(page.Text()); fault != nil {
			return refuse(fault.problem, fault.fix)
		}
		if fault := pageShape(page); fault != nil {
			return listRefusal("", "", codexSubject("a page", fault), fault)
		}
		for _, tool := range page.Get("tools").Elements() {
			if fault := toolShape(tool); fault != nil {
				return listRefusal(tool.Get("name").Str(), fault.path, codexSubject("a tool", fault), fault)
			}
			count++
		}
		if count > codexMaxTools {
			return refuse("has more than 2,048 tools", "Offer fewer tools, or split the server.")
		}
		cursor := page.Get("nextCursor")
		switch {
		case cursor.Kind() != jsontext.KindString:
		case cursor.Str() == "":
			// Codex asks for that page, which servers take for the first.
			return refuse("has an empty nextCursor, and so no end", "Leave nextCursor out of the last page.")
		case cursors[cursor.Str()]:
			return refuse("repeats a nextCursor", "Give each page a cursor of its own, and the last one none.")
		case len(cursor.Str()) > codexMaxCursor:
			return refuse("has a nextCursor of more than 64 KiB", "Use a shorter cursor.")
		}
		cursors[cursor.Str()] = true
	}
	return nil
}

// codexSubject names the part of whole that has a fault.
func codexSubject(whole string, fault *shapeFault) string {
	if fault.path == "" {
		return whole
	}
	return whole + "'s " + strings.ReplaceAll(fault.path[1:], "/", ".")
}

func codexCount() valueShape {
	return shapeThat("a whole number in plain digits", func(value *jsontext.Node) bool {
		_, err := strconv.ParseUint(value.Text(), 10, 64)
		return err == nil
	})
}

func codexPageShape() valueShape {
	isInteger := func(value *jsontext.Node) bool {
		_, err := strconv.ParseInt(value.Text(), 10, 64)
		return err == nil
	}
	return lenientObjectShape(fieldShapes{
		"tools":      kindShape(jsontext.KindArray, "an array"),
		"_meta":      recordShape(nil),
		"cacheScope": wordShape("public", "private"),
		"nextCursor": stringShape(),
		"resultType": stringShape(),
		"ttlMs":      shapeThat("a whole number in plain digits", isInteger),
	}, "tools")
}

func codexToolShape() valueShape {
	return lenientObjectShape(fieldShapes{
		"name":         stringShape(),
		"inputSchema":  recordShape(nil),
		"_meta":        recordShape(nil),
		"annotations":  lenientObjectShape(toolAnnotationFields()),
		"description":  stringShape(),
		"icons":        arrayShape(lenientObjectShape(iconFields(), "src")),
		"outputSchema": recordShape(nil),
		"title":        stringShape(),
	}, "inputSchema", "name")
}
