package present

import (
	"github.com/tidwall/gjson"
)

// callMarks returns the marks for how a tool is called, each after two spaces.
func callMarks(tool gjson.Result) string {
	marks := ""
	switch tool.Get("execution.taskSupport").Str {
	case "required":
		marks = "  [task]"
	case "optional":
		marks = "  [task optional]"
	}
	callers := tool.Get("_meta.ui.visibility")
	if callers.Get(`#(=="app")`).Exists() && !callers.Get(`#(=="model")`).Exists() {
		marks += "  [app-only]"
	}
	return marks
}
