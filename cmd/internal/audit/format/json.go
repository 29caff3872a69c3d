package format

import (
	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

type jsonReport struct {
	Servers    []jsonServer     `json:"servers"`
	Findings   []jsonFinding    `json:"findings"`
	NotChecked []jsonGap        `json:"notChecked"`
	Unreadable []jsonUnreadable `json:"unreadable"`
	Ignored    int              `json:"ignored"`
	FixFirst   jsonFinding      `json:"fixFirst,omitzero"`
}

type jsonServer struct {
	Name      string      `json:"name"`
	Transport string      `json:"transport"`
	File      string      `json:"file"`
	Line      int         `json:"line"`
	Client    string      `json:"client,omitempty"`
	Disabled  bool        `json:"disabled"`
	Answers   jsonAnswers `json:"answers"`
}

type jsonAnswers struct {
	Transport jsonAnswer `json:"transport"`
	Exposure  jsonAnswer `json:"exposure"`
	Pins      jsonAnswer `json:"pins"`
	Review    jsonAnswer `json:"review"`
}

type jsonAnswer struct {
	Status audit.Status `json:"status"`
	Label  string       `json:"label"`
	Text   string       `json:"text"`
}

type jsonFinding struct {
	Rule        string         `json:"rule"`
	Severity    audit.Severity `json:"severity"`
	Server      string         `json:"server"`
	File        string         `json:"file"`
	Line        int            `json:"line"`
	Message     string         `json:"message"`
	Why         string         `json:"why"`
	Fix         string         `json:"fix"`
	Replacement string         `json:"replacement,omitempty"`
}

type jsonGap struct {
	Rule   string `json:"rule"`
	Server string `json:"server"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

type jsonUnreadable struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// JSON returns the whole result.
func JSON(r audit.Result) string {
	report := jsonReport{
		Servers:    convertAll(r.Rows, toJSONServer),
		Findings:   convertAll(r.Findings, toJSONFinding),
		NotChecked: convertAll(r.Gaps, toJSONGap),
		Unreadable: convertAll(r.Unread, toJSONUnreadable),
		Ignored:    r.Ignored,
	}
	if first, exists := r.First(); exists {
		report.FixFirst = toJSONFinding(first)
	}
	return render.SafeJSON(jsontext.Marshal(report))
}

// convertAll never returns nil, so that an empty list is written as [] and not as null.
func convertAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func toJSONServer(row audit.Row) jsonServer {
	return jsonServer{
		Name:      row.Name,
		Transport: row.Transport,
		File:      row.File,
		Line:      row.Line,
		Client:    row.Client,
		Disabled:  row.Off,
		Answers: jsonAnswers{
			Transport: toJSONAnswer(row.Answers[audit.Transport]),
			Exposure:  toJSONAnswer(row.Answers[audit.Exposure]),
			Pins:      toJSONAnswer(row.Answers[audit.Pins]),
			Review:    toJSONAnswer(row.Answers[audit.Review]),
		},
	}
}

func toJSONAnswer(answer audit.Answer) jsonAnswer {
	return jsonAnswer{Status: answer.Status, Label: answer.Label, Text: answer.Text}
}

func toJSONFinding(f audit.Finding) jsonFinding {
	return jsonFinding{
		Rule:        f.Rule,
		Severity:    f.Severity,
		Server:      f.Server,
		File:        f.File,
		Line:        f.Line,
		Message:     f.Message,
		Why:         f.Why,
		Fix:         f.Fix,
		Replacement: f.Replacement,
	}
}

func toJSONGap(gap audit.Gap) jsonGap { return jsonGap(gap) }

func toJSONUnreadable(fileErr *textfile.Error) jsonUnreadable {
	return jsonUnreadable{File: fileErr.File, Line: fileErr.Line, Reason: fileErr.Cause}
}
